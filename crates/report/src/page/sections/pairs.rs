//! The lists of pairs: all of them, those whose score hides something, and those that a correlation misses.

use std::collections::BTreeSet;

use depmeter::{Findings, Remark};

use super::{CARDS, FEW, Page};
use crate::page::document::Section;
use crate::page::found::Found;
use crate::page::html::{Html, html};
use crate::page::list::{Cell, Row, list};
use crate::page::views::Key;
use crate::page::words::{self, both, named};

/// The pairs that the list shows at first.
const FIRST_PAIRS: usize = 25;

pub(super) fn button(found: Found<'_>) -> Html {
    Key::pair(found.ends()).button(both(found))
}

/// The discoveries by their scores, and then the other pairs by theirs.
pub(super) fn strongest_first(pairs: &Findings) -> Vec<Found<'_>> {
    let mut all = Vec::from_iter(Found::all(pairs));
    let score = |found: &Found<'_>| found.number("score").unwrap_or(-1.0);
    all.sort_by(|a, b| b.is_discovery().cmp(&a.is_discovery()).then(score(b).total_cmp(&score(a))));
    all
}

impl Page<'_> {
    pub(super) fn pairs(&self) -> Section {
        let pairs = &self.answers.pairs;
        let option = |place: usize| {
            html!("<option value={}>{}</option>", place.to_string(), self.answers.name(place))
        };
        let places = BTreeSet::from_iter(Found::all(pairs).flat_map(Found::ends));
        let beyond = pairs.field("beyond").map(|_| " “Beyond” is the score of what the trends, cycles and pasts of two series leave over.");
        let body = html!(
            "<p>The strongest pairs come first, and those that may be chance come last. A link counts as real if its \
             q-value is under 0.05; expect at most one in twenty of those to be chance.{}</p>\
             <p class=hint><label>Column <select><option value=\"\">any</option>{}</select></label> \
             <label>Filter <input type=search></label></p>{}",
            beyond,
            Html::from_iter(places.into_iter().map(option)),
            self.list_of_pairs("Pairs", pairs, FIRST_PAIRS)
        );
        Section { id: "pairs", label: "All pairs", title: html!("All pairs"), body }
    }

    pub(super) fn list_of_pairs(&self, title: &str, pairs: &Findings, first: usize) -> Html {
        let row = |found: Found<'_>| {
            let mut cells =
                vec![Cell::html("Pair", button(found)), Cell::pair_score(found.number("score"))];
            if pairs.field("beyond").is_some() {
                cells.push(Cell::score("Beyond", found.number("beyond")));
            }
            let predictor = words::predictor(found).map(|end| named(found, end));
            cells.extend([
                Cell::text("95% interval", words::interval(found).as_deref()),
                Cell::probability("q-value", found.number("q_value")),
                Cell::count("Rows", found.number("n")),
                Cell::text("Shape", self.verdict(found)),
                Cell::html("Better predictor", predictor.unwrap_or_default()),
                Cell::html("Link", words::standing(self.answers, found.ends())),
                Cell::text("Note", found.text("note")),
            ]);
            Row { cells, columns: found.ends().to_vec() }
        };
        list(title, first, strongest_first(pairs).into_iter().map(row))
    }

    pub(super) fn hidden(&self) -> Option<Section> {
        let pairs = &self.answers.pairs;
        let row = |found: Found<'_>| {
            Some(vec![
                Cell::html("Pair", button(found)),
                Cell::pair_score(found.number("score")),
                Cell::text("But", Some(pairs.hidden[found.row].as_deref()?)),
            ])
        };
        let others = pairs.remarks.iter().filter(|own| !matches!(own, Remark::ConstantSum { .. }));
        let general = Some(self.remarks(self.answers.sums.iter().chain(others)))
            .filter(|text| !text.is_empty());
        let body = html!(
            "{}{}",
            general.map(|text| html!("<p>{}</p>", text)),
            list("What scores hide", FEW, Found::all(pairs).filter_map(row))
        );
        (!body.is_empty()).then(|| Section {
            id: "hidden",
            label: "Cautions",
            title: html!("What a score hides"),
            body,
        })
    }

    pub(super) fn missed(&mut self) -> Option<Section> {
        let answers = self.answers;
        self.answered(&answers.understated, "Links that a correlation misses")?;
        let (mut rows, mut shown) = (Vec::new(), Vec::new());
        for (found, spearman) in answers.understated() {
            if rows.is_empty() {
                let [score, spearman] =
                    [found.number("score"), Some(spearman)].map(|own| own.map(words::score));
                self.headlines.push(html!(
                    "A rank correlation understates the link of {}: it is {}, and the score is {}.",
                    button(found),
                    spearman,
                    score
                ));
            }
            shown.push(Key::pair(found.ends()));
            rows.push(vec![
                Cell::html("Pair", button(found)),
                Cell::pair_score(found.number("score")),
                Cell::score("Rank correlation", Some(spearman)),
                Cell::text("Shape", self.verdict(found)),
            ]);
        }
        if rows.is_empty() {
            return self.nothing(html!("No link was found that a rank correlation would miss."));
        }
        let body = html!(
            "<p>Spearman's rank correlation sees only a steady rise or fall. These links score far above it.</p>{}{}",
            self.views.cards(shown.iter().take(CARDS)),
            list("Understated links", FEW, rows)
        );
        Some(Section {
            id: "missed",
            label: "Other shapes",
            title: html!("What a correlation misses"),
            body,
        })
    }
}
