//! What goes with a target: any leaks, the picks of a selection, and all its pairs.

use depmeter::{Findings, Remark};

use super::{FEW, Page, figures, remarks};
use crate::page::answers::{Found, Target};
use crate::page::html::{Html, html, name, with_names};
use crate::page::list::{Cell, list};
use crate::page::views::Key;
use crate::page::words::{self, named};

/// Strong pairs fill the pictures up to this many, where there are fewer picks.
const LEAST_FIGURES: usize = 3;

impl Page<'_> {
    pub(super) fn target(&mut self, target: &Target) -> Html {
        let (title, mut shown, mut all) =
            (name(self.answers.name(target.place)), Vec::new(), Vec::new());
        let mut warnings = self.leaks(target);
        for step in target.selection.iter().flat_map(Found::all) {
            let place = self.place_of_pick(step, target);
            all.push(self.pick(step, place, target));
            shown.push(place);
        }
        for found in Found::discoveries(&target.pairs) {
            if all.len() < LEAST_FIGURES && !shown.contains(&found.columns("x")[0]) {
                let (key, contrast) = (Key::pair(found.ends()), self.views.contrast(found.ends()));
                let score = found.number("score").map(words::score);
                all.push(key.figure(html!(
                    "{} <span class=quiet>By itself, {} scores {}.</span>",
                    contrast,
                    key.button(named(found, "x")),
                    score
                )));
            }
        }
        if all.is_empty() {
            let is_tested =
                Found::all(&target.pairs).any(|found| found.number("q_value").is_some());
            warnings += match is_tested {
                true => html!("<p>No column was found to go with {} beyond chance.</p>", title),
                false => html!("<p>No column could be tested against {}.</p>", title),
            };
        }
        let selection = self.or_reason(&target.selection, |_, steps| selection(steps));
        let pairs = self.list_of_pairs("Pairs with the target", &target.pairs, FEW);
        html!(
            "{}{}<h3>The columns that tell it together</h3>{}<h3>Every pair with {}</h3>{}",
            warnings,
            figures(all),
            selection,
            title,
            pairs
        )
    }

    /// The warning on the columns that may be leaks, if there are any.
    fn leaks(&self, target: &Target) -> Html {
        let warning = |remark: &Remark| {
            html!("<p class=warning>{}.</p>", with_names(&remark.describe(self.spelling)))
        };
        let remarks = target.pairs.remarks.iter();
        remarks.filter(|remark| matches!(remark, Remark::Leak { .. })).map(warning).collect()
    }

    /// That of a pick's column, or of its gaps if they tell more.
    fn place_of_pick(&self, step: Found<'_>, target: &Target) -> usize {
        let place = step.columns("column")[0];
        let score = |place: usize| self.answers.pair([place, target.place])?.number("score");
        self.answers
            .study
            .gaps_of(place)
            .filter(|&gaps| score(gaps) > score(place))
            .unwrap_or(place)
    }

    /// A pick that shows nothing by itself, or the opposite of what it does beside the first pick, is drawn for each group of the first pick.
    fn pick(&mut self, step: Found<'_>, place: usize, target: &Target) -> Html {
        let (pair, column) = ([place, target.place], name(self.answers.name(place)));
        let score = step.number("score").map(words::score);
        let role = |column: Html| match step.row {
            0 => html!("{} is the first pick, with a score of {}.", column, score),
            _ => html!("With {} added, the score is {}.", column, score),
        };
        let other = Found { row: usize::from(step.row == 0), ..step }.columns("column").first();
        let contrast = self.views.contrast(pair);
        let split = other.and_then(|&other| {
            let first = name(self.answers.name(other));
            let text = match &contrast {
                None => html!("{} tells more beside other columns than by itself.", column),
                Some(contrast) if step.row > 0 && self.views.pictures.reverses(pair, other) => {
                    html!(
                        "{} But among rows of similar {}, it is the other way round.",
                        contrast,
                        first
                    )
                }
                Some(_) => return None,
            };
            Some((self.views.add_split([place, target.place, other], &text), text))
        });
        let (key, text) = split.unwrap_or((Key::pair(pair), contrast.unwrap_or_default()));
        key.figure(html!("{} <span class=quiet>{}</span>", text, role(key.button(column))))
    }
}

fn selection(steps: &Findings) -> Html {
    let row = |step: Found<'_>| {
        vec![
            Cell::html("Column", named(step, "column")),
            Cell::score("Score so far", step.number("score")),
            Cell::score("Gain", step.number("gain")),
            Cell::probability("p-value", step.number("p_value")),
            Cell::count("Rows", step.number("n")),
            Cell::html("Would do as well", named(step, "substitutes")),
            Cell::text("Note", step.text("note")),
        ]
    };
    let intro = "Each column adds the most to those above it. Its gain says how strongly it predicts what they could not.";
    html!(
        "<p>{} {}</p>{}",
        (steps.rows() > 0).then_some(intro),
        remarks(steps, |remark| !matches!(remark, Remark::Leak { .. })),
        list("Selection", FEW, Found::all(steps).map(row))
    )
}
