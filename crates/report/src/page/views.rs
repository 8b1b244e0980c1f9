//! What the page shows when a pair, a line or a card is chosen. Each view has an address.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::html::{Html, html};

/// More would make a summary as long as what it sums up.
const SENTENCES: usize = 2;

#[derive(Clone, Default)]
pub(super) struct View {
    pub(super) title: Html,
    /// What its picture shows. It also stands on its card.
    pub(super) sentence: Html,
    /// What only the viewer says.
    pub(super) details: Html,
    pub(super) drawing: Option<Value>,
}

/// The address of a view within the page.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Key(String);

impl Key {
    pub(super) fn new(kind: &str, numbers: &[usize]) -> Self {
        Self(numbers.iter().fold(kind.to_owned(), |key, number| format!("{key}-{number}")))
    }

    pub(super) fn pair([x, y]: [usize; 2]) -> Self {
        Self::new("pair", &[x.min(y), x.max(y)])
    }

    pub(super) fn address(&self) -> &str {
        &self.0
    }

    /// The attribute that makes an element open this view.
    pub(super) fn attribute(&self) -> Html {
        html!("data-pair=\"{}\"", self.0)
    }

    /// Words that open it. A real button could not wrap within a sentence.
    pub(super) fn button(&self, words: Html) -> Html {
        html!("<span role=button tabindex=0 {}>{}</span>", self.attribute(), words)
    }
}

#[derive(Default)]
pub(super) struct Views(BTreeMap<Key, View>);

impl Views {
    pub(super) fn add(&mut self, key: Key, view: View) -> Key {
        self.0.insert(key.clone(), view);
        key
    }

    pub(super) fn get(&self, key: &Key) -> Option<&View> {
        self.0.get(key)
    }

    /// A view in the page itself, and so in print.
    pub(super) fn card(&self, key: &Key) -> Html {
        let Some(View { title, sentence, .. }) = self.get(key) else { return Html::default() };
        html!(
            "<figure><figcaption><h3>{}</h3> <p>{}</p></figcaption><div data-picture=\"{}\"></div></figure>\n",
            key.button(title.clone()),
            sentence,
            key.0
        )
    }

    /// Adds a view that is only a picture, and gives it as it stands in the page.
    pub(super) fn chart(&mut self, name: &str, title: Html, drawing: Value) -> Html {
        let key = Key::new(name, &[]);
        let heading = key.button(title.clone());
        self.add(key, View { title, drawing: Some(drawing), ..View::default() });
        html!(
            "<figure><figcaption><h3>{}</h3></figcaption><div data-picture=\"{}\"></div></figure>\n",
            heading,
            name
        )
    }

    /// The sentences of the first few of some views.
    pub(super) fn sentences(&self, keys: &[Key]) -> Vec<Html> {
        let all = keys.iter().filter_map(|key| self.get(key)).map(|view| view.sentence.clone());
        all.filter(|sentence| !sentence.is_empty()).take(SENTENCES).collect()
    }

    pub(super) fn cards<'k>(&self, keys: impl IntoIterator<Item = &'k Key>) -> Html {
        let cards = Html::from_iter(keys.into_iter().map(|key| self.card(key)));
        if cards.is_empty() { cards } else { html!("<div class=cards>{}</div>\n", cards) }
    }

    pub(super) fn into_json(self) -> Value {
        let entry = |(Key(key), view): (Key, View)| {
            let [title, sentence, details] =
                [view.title, view.sentence, view.details].map(|html| html.to_string());
            (
                key,
                json!({ "title": title, "sentence": sentence, "details": details, "drawing": view.drawing }),
            )
        };
        Value::from_iter(self.0.into_iter().map(entry))
    }
}
