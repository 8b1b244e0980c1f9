//! HTML that only escaping can make, so that text from a table stays text.

use std::fmt;

use crate::figure::{Figure, printable};
use crate::labels::words;

/// The characters that stay on one line.
const UNBROKEN: usize = 24;

/// The text of a figure that grew more would be larger than that around it.
const GROWTH: f64 = 1.2;

#[derive(Clone, Default, PartialEq)]
pub(super) struct Html(String);

/// As `format!`, with every argument escaped that is not [`Html`] already.
macro_rules! html {
    ($template:literal $(, $argument:expr)* $(,)?) => {
        // `concat!` keeps the template from capturing a variable unescaped.
        $crate::page::html::Html::from_template(format_args!(
            concat!($template) $(, $crate::page::html::Markup::markup(&$argument))*
        ))
    };
}
pub(super) use html;

/// What can stand in a template.
pub(super) trait Markup {
    fn markup(&self) -> Html;
}

impl Markup for Html {
    fn markup(&self) -> Html {
        self.clone()
    }
}

impl Markup for str {
    fn markup(&self) -> Html {
        let text = printable(self).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        Html(text.replace('"', "&quot;").replace('\'', "&#39;"))
    }
}

impl Markup for String {
    fn markup(&self) -> Html {
        self.as_str().markup()
    }
}

impl Markup for usize {
    fn markup(&self) -> Html {
        Html(crate::numbers::written(*self as f64))
    }
}

impl<T: Markup + ?Sized> Markup for &T {
    fn markup(&self) -> Html {
        T::markup(self)
    }
}

impl<T: Markup> Markup for Option<T> {
    fn markup(&self) -> Html {
        self.as_ref().map(T::markup).unwrap_or_default()
    }
}

impl Html {
    /// Only for [`html!`].
    pub(super) fn from_template(template: fmt::Arguments<'_>) -> Self {
        Self(template.to_string())
    }

    /// The figure at its own size. It may shrink to `least` of that, and grow a little.
    pub(super) fn of_figure(figure: &Figure, least: f64) -> Self {
        let (svg, width, height) = (figure.svg(), figure.0.width, figure.0.height);
        let start = format!(
            "<svg viewBox=\"0 0 {width} {height}\" style=\"min-width:{:.0}px;max-width:{:.0}px\"",
            least * width,
            GROWTH * width
        );
        Self(svg[svg.find("<svg").unwrap_or(0)..].replacen("<svg", &start, 1))
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl fmt::Display for Html {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::ops::AddAssign for Html {
    fn add_assign(&mut self, other: Self) {
        self.0 += &other.0;
    }
}

impl FromIterator<Self> for Html {
    fn from_iter<I: IntoIterator<Item = Self>>(parts: I) -> Self {
        Self(parts.into_iter().map(|part| part.0).collect())
    }
}

/// The name of a column or a category, set apart from the words around it.
pub(super) fn name(text: &str) -> Html {
    html!("<bdi>{}</bdi>", breakable(text))
}

/// A text in which a long name may break between its words, and only a very long word within itself.
fn breakable(text: &str) -> Html {
    let mut all = Html::default();
    for run in text.split_inclusive(' ') {
        if run.chars().count() <= UNBROKEN {
            all += run.markup();
            continue;
        }
        for word in words(run) {
            for piece in Vec::from_iter(word.chars()).chunks(UNBROKEN) {
                all += html!("{}<wbr>", String::from_iter(piece));
            }
        }
    }
    all
}

/// A message in which names stand between backticks.
pub(super) fn with_names(message: &str) -> Html {
    let parts = message.split('`').enumerate();
    parts.map(|(index, part)| if index % 2 == 1 { name(part) } else { breakable(part) }).collect()
}

pub(super) fn bullets(items: impl IntoIterator<Item = Html>) -> Html {
    let items = Html::from_iter(items.into_iter().map(|item| html!("<li>{}</li>", item)));
    if items.is_empty() { items } else { html!("<ul>{}</ul>\n", items) }
}

/// A box with a heading and a list, unless that is empty.
pub(super) fn panel(title: &str, items: impl IntoIterator<Item = Html>) -> Option<Html> {
    let items = Some(bullets(items)).filter(|items| !items.is_empty())?;
    Some(html!("<aside><h3>{}</h3>{}</aside>", title, items))
}

/// A chart, and some boxes beside it.
pub(super) fn beside(chart: Option<Html>, panels: impl IntoIterator<Item = Option<Html>>) -> Html {
    html!(
        "<div class=beside>{}<div class=panels>{}</div></div>",
        chart,
        Html::from_iter(panels.into_iter().flatten())
    )
}

/// As [`listed`], where those past the first `most` are only counted.
pub(super) fn listed_up_to(parts: Vec<Html>, most: usize) -> Html {
    let more = parts.len().saturating_sub(most);
    listed(parts.into_iter().take(most).chain((more > 0).then(|| html!("{} more", more))))
}

/// As in "a, b and c".
pub(super) fn listed(parts: impl IntoIterator<Item = Html>) -> Html {
    let (parts, mut all) = (Vec::from_iter(parts), Html::default());
    for (index, part) in parts.iter().enumerate() {
        let joint = if index + 1 == parts.len() { " and " } else { ", " };
        all += html!("{}{}", (index > 0).then_some(joint), part);
    }
    all
}
