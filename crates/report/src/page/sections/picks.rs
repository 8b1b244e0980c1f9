//! The lists behind the drivers of a target: the steps of its selection, and all its pairs.

use depmeter::Remark;

use super::{FEW, Page};
use crate::page::answers::Target;
use crate::page::document::Section;
use crate::page::found::Found;
use crate::page::html::{html, name};
use crate::page::list::{Cell, list};
use crate::page::words::{self, named};

impl<'p> Page<'p> {
    pub(super) fn picks(&mut self, target: &'p Target<'p>) -> Section {
        let title = name(self.answers.name(target.place));
        let row = |step: Found<'_>| {
            let share = step.number("score").map(|score| score * score);
            vec![
                Cell::html("Column", named(step, "column")),
                Cell::score("Score so far", step.number("score")),
                Cell::share("Explained so far", share),
                Cell::score("Gain", step.number("gain")),
                Cell::probability("p-value", step.number("p_value")),
                Cell::count("Rows", step.number("n")),
                Cell::html("Would do as well", named(step, "substitutes")),
                Cell::text("Note", step.text("note")),
            ]
        };
        let of_steps = self.answered(&target.selection, "The columns that tell the target").map(|steps| {
            let intro = html!(
                "Each pick adds the most to those above it. “So far” is for it and those together. Its gain is its score \
                 with the part of {} that they could not explain.",
                title
            );
            html!(
                "<p>{} {}</p>{}",
                (steps.rows() > 0).then_some(intro),
                self.remarks(steps.remarks.iter().filter(|own| !matches!(own, Remark::Leak { .. }))),
                list("Picks", FEW, Found::all(steps).map(row))
            )
        });
        let pairs = self.list_of_pairs("Pairs with the target", &target.pairs, FEW);
        let body =
            html!("<p>{}</p>{}<h3>Each column by itself</h3>{}", words::SCORE, of_steps, pairs);
        Section {
            id: "picks",
            label: "Picks",
            title: html!("How the drivers of {} were picked", title),
            body,
        }
    }
}
