//! What the page shows when a pair, a line, a lead or a triple is chosen. Each view has an address.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use serde_json::{Value, json};

use super::answers::{Answers, Found};
use super::html::{Html, html, name};
use super::pictures::{Picture, Pictures};
use super::words;

pub(super) struct View {
    pub(super) title: Html,
    pub(super) text: Html,
    pub(super) picture: Picture,
}

/// The address of a view within the page.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Key(String);

impl Key {
    fn new(kind: &str, numbers: &[usize]) -> Self {
        Self(numbers.iter().fold(kind.to_owned(), |key, number| format!("{key}-{number}")))
    }

    pub(super) fn pair([x, y]: [usize; 2]) -> Self {
        Self::new("pair", &[x.min(y), x.max(y)])
    }

    /// The attribute that makes an element open this view.
    pub(super) fn attribute(&self) -> Html {
        html!("data-pair=\"{}\"", self.0)
    }

    /// Words that open it. A real button could not wrap within a sentence.
    pub(super) fn button(&self, words: Html) -> Html {
        html!("<span role=button tabindex=0 {}>{}</span>", self.attribute(), words)
    }

    /// Its picture in the page itself, and so in print.
    pub(super) fn figure(&self, caption: Html) -> Html {
        html!(
            "<figure><figcaption>{}</figcaption><div data-picture=\"{}\"></div></figure>\n",
            caption,
            self.0
        )
    }
}

pub(super) struct Views<'v> {
    answers: &'v Answers<'v>,
    pub(super) pictures: &'v Pictures<'v>,
    all: BTreeMap<Key, View>,
}

impl<'v> Views<'v> {
    /// With a view of each listed pair.
    pub(super) fn new(answers: &'v Answers<'v>, pictures: &'v Pictures<'v>) -> Self {
        let mut views = Self { answers, pictures, all: BTreeMap::new() };
        let pairs = BTreeSet::from_iter(
            answers.lists().into_iter().flatten().flat_map(Found::all).map(Found::ends),
        );
        let of_pair =
            |&pair: &[usize; 2]| Some((Key::pair(pair), views.of_pair(answers.pair(pair)?)));
        views.all = pairs.par_iter().filter_map(of_pair).collect();
        views
    }

    /// The two columns of a pair as x and y. A target is y, and else the column that the other predicts.
    fn oriented(&self, [a, b]: [usize; 2]) -> [usize; 2] {
        let found = self.answers.pair([a, b]);
        let predictor = found.and_then(|found| Some(found.columns(words::predictor(found)?)[0]));
        match self.answers.target.as_ref().map(|target| target.place) {
            Some(target) if target == a || target == b => [a + b - target, target],
            _ => self.pictures.oriented(if predictor == Some(b) { [b, a] } else { [a, b] }),
        }
    }

    fn of_pair(&self, found: Found<'_>) -> View {
        let places = self.oriented(found.ends());
        let mut picture = self.pictures.draw(places, None);
        // The line of the means would mislead through a ring or through noise.
        let has_curve = found.is_discovery() && found.text("shape") != Some("pattern");
        picture.panels.iter_mut().for_each(|panel| panel["hasCurve"] = has_curve.into());
        let is_of_target =
            self.answers.target.as_ref().is_some_and(|target| target.place == places[1]);
        if !found.is_discovery() {
            picture.contrast = None;
        } else if is_of_target && picture.contrast.is_none() {
            picture.contrast = self.pictures.contrast(places);
        }
        let (own, links) = (
            words::about_pair(self.answers, found),
            words::about_links(self.answers, found.ends()),
        );
        let contrast = picture.contrast.as_ref().map(|contrast| html!("<p>{}</p>", contrast));
        View {
            title: words::both(found),
            text: html!("<p>{}{}</p>{}", own, links, contrast),
            picture,
        }
    }

    /// Where the second column of a pair's picture is high and where low, if the pair is a discovery.
    pub(super) fn contrast(&self, pair: [usize; 2]) -> Option<Html> {
        self.all.get(&Key::pair(pair))?.picture.contrast.clone()
    }

    /// A line of the graph. It starts with the score that the line's thickness shows.
    pub(super) fn add_link(&mut self, link: Found<'_>) -> Key {
        let (key, pair) = (Key::new("link", &link.ends()), link.ends());
        let alone = self.answers.pair(pair).map(|found| words::about_pair(self.answers, found));
        let text = html!(
            "<p>{}</p><p>The pair alone: {}</p>",
            words::about_links(self.answers, pair),
            alone
        );
        let picture =
            self.all.get(&Key::pair(pair)).map(|view| view.picture.clone()).unwrap_or_default();
        self.all.insert(key.clone(), View { title: words::both(link), text, picture });
        key
    }

    /// A pair in a panel for each group of a third column.
    pub(super) fn add_split(&mut self, [x, y, third]: [usize; 3], text: &Html) -> Key {
        let key = Key::new("split", &[x, y, third]);
        let [first, second, by] = [x, y, third].map(|place| name(self.answers.name(place)));
        let mut picture = self.pictures.draw(self.oriented([x, y]), Some(third));
        picture.panels.iter_mut().for_each(|panel| panel["hasCurve"] = true.into());
        let title = html!("{} and {}, by {}", first, second, by);
        self.all.entry(key.clone()).or_insert(View {
            title,
            text: html!("<p>{}</p>", text),
            picture,
        });
        key
    }

    /// The score of two series at each lag.
    pub(super) fn add_lead(&mut self, lead: Found<'_>) -> Key {
        let (lag, places) = (
            lead.number("lag").unwrap_or_default() as usize,
            ["x", "y"].map(|end| lead.columns(end)[0]),
        );
        let key = Key::new("lead", &[places[0], places[1], lag]);
        let scores = Vec::from_iter(
            lead.findings.profiles[lead.row].iter().map(|score| (1000.0 * score).round() / 1000.0),
        );
        let (reach, delay) = (words::reach(lead.findings), words::delay(lead).to_string());
        let panel = json!({ "kind": "lags", "x": places[0], "y": places[1], "scores": scores, "lag": lag, "delay": delay, "reach": reach });
        let [score, q_value] = [
            lead.number("score").map(words::score),
            lead.number("q_value").map(words::probability),
        ];
        let text =
            html!("<p>Shifted by that, the two score <b>{}</b> (q-value {}).</p>", score, q_value);
        let picture = Picture { panels: vec![panel], contrast: None };
        self.all.insert(key.clone(), View { title: words::lead(lead), text, picture });
        key
    }

    /// The views and their axes, for the script.
    pub(super) fn into_json(self) -> String {
        let entry = |(Key(key), view): (Key, View)| {
            (
                key,
                json!({ "title": view.title.to_string(), "text": view.text.to_string(), "panels": view.picture.panels }),
            )
        };
        let views = Value::from_iter(self.all.into_iter().map(entry));
        // No `</script>` may stand in it.
        format!("{{\"axes\":{},\"views\":{views}}}", self.pictures.axes()).replace('<', "\\u003c")
    }
}
