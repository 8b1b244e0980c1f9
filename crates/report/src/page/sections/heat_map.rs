//! The score of each pair, as a square.

use super::Page;
use super::links::of_column;
use crate::figure::shade;
use crate::labels::labels;
use crate::page::document::Section;
use crate::page::found::Found;
use crate::page::html::{Html, html};
use crate::page::views::Key;

const LABEL_LENGTH: usize = 24;

/// The scores that the key shows.
const KEY: [f64; 6] = [0.0, 0.2, 0.4, 0.6, 0.8, 1.0];

impl Page<'_> {
    /// Two columns get none, since their one pair says it all.
    pub(super) fn heat_map(&self) -> Option<Section> {
        let answers = self.answers;
        let matrix = answers.of_core.matrix.as_ref().filter(|_| answers.core.len() > 2)?;
        let order = matrix.clustered_order();
        let names = Vec::from_iter(answers.core.iter().map(|&place| answers.name(place)));
        let labels = labels(&names, LABEL_LENGTH);
        let label =
            |column: usize| html!("<bdi data-tip=\"{}\">{}</bdi>", names[column], labels[column]);

        let (mut head, mut rows) = (Html::default(), Html::default());
        for &x in &order {
            head += html!("<th scope=col><span>{}</span></th>", label(x));
            rows += html!("\n<tr><th scope=row {}>{}</th>", of_column(answers.core[x]), label(x));
            for &y in &order {
                let score = matrix.rows()[x][y].filter(|_| x != y);
                let button =
                    score.map(|score| self.heat_cell([answers.core[x], answers.core[y]], score));
                rows += html!("<td>{}</td>", button);
            }
            rows += html!("</tr>");
        }
        let swatch = |score: f64| {
            html!("<span style=\"background:{}\">{}</span>", shade(score), score.to_string())
        };
        let body = html!(
            "<p>The score of each pair, with related columns side by side. A score in brackets may be chance. \
             <span class=hint>Choose a cell to see the pair; the arrow keys move between cells.</span></p>\
             <p class=key>Score {}</p>\
             <div class=scroll><table class=heat style=\"--columns:{}\"><thead><tr><td></td>{}</tr></thead><tbody>{}</tbody></table></div>",
            Html::from_iter(KEY.map(swatch)),
            order.len(),
            head,
            rows
        );
        Some(Section { id: "map", label: "Heat map", title: html!("Heat map"), body })
    }

    fn heat_cell(&self, pair: [usize; 2], score: f64) -> Html {
        let (key, text) =
            (Key::pair(pair), format!("{score:.2}").replace("0.", ".").replace("1.00", "1"));
        match self.answers.pair(pair).is_some_and(Found::is_discovery) {
            true => html!(
                "<button {} style=\"background:{}\">{}</button>",
                key.attribute(),
                shade(score),
                text
            ),
            false => html!("<button {} class=chance>({})</button>", key.attribute(), text),
        }
    }
}
