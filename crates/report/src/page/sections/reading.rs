//! How the table was read, and what must be known before any finding.

use depmeter::table::{Note, Table};
use depmeter::{Findings, Remark, Scope, Spelling};

use super::Page;
use crate::page::cuts::WHOLE_PAGE;
use crate::page::document::{Section, about_privacy, to_repeat};
use crate::page::found::Found;
use crate::page::html::{Html, bullets, html, name, with_names};
use crate::page::list::{Cell, list};
use crate::privacy::Privacy;

/// The columns that the list shows at first.
const FIRST_COLUMNS: usize = 40;

/// What the reader of a table made of its columns.
pub(in crate::page) struct Reading {
    columns: Findings,
    /// For each column whose note would quote a cell, words that do not.
    discreet: Vec<Option<&'static str>>,
}

impl Reading {
    pub(in crate::page) fn new(table: &Table<'_>, spelling: Spelling) -> Self {
        let quotes = |note: &Note| matches!(note, Note::Suspect(_) | Note::Word(_));
        let discreet = |column: &depmeter::table::Column<'_>| match column.series {
            Err(_) => Some("some cells cannot be read; depmeter columns names them"),
            Ok(_) => column
                .notes
                .iter()
                .any(quotes)
                .then_some("a value that may mean missing was kept; depmeter columns names it"),
        };
        Self {
            columns: depmeter::columns(table, spelling),
            discreet: table.columns.iter().map(discreet).collect(),
        }
    }

    pub(in crate::page) fn width(&self) -> usize {
        self.discreet.len()
    }
}

impl Page<'_> {
    /// What stands at the top, since it bears on every finding.
    pub(super) fn notices(&self, scope: &Scope) -> Html {
        let (study, mut notices) = (&self.answers.study, Html::default());
        for cut in self.answers.cuts.of(WHOLE_PAGE) {
            notices += html!("<p class=notice>{}</p>", cut);
        }
        if let Some(rows) = study.declared_rows() {
            notices += html!(
                "<p class=notice>The p-values allow for {}, so even a strong link may be chance.</p>",
                with_names(&rows)
            );
        }
        for (place, words) in [
            (scope.counts, "stands for as many as"),
            (scope.weights, "has the sampling weight that"),
        ] {
            let Some(place) = place else { continue };
            notices += html!(
                "<p class=notice>In every number and picture, a row {} {} gives.</p>",
                words,
                name(self.answers.name(place))
            );
        }
        for remark in study.remarks() {
            if matches!(
                remark,
                Remark::Rows(_) | Remark::UnequalWeights(_) | Remark::MayBeCounts(_)
            ) {
                notices += html!(
                    "<p class=notice>Note that {}.</p>",
                    with_names(&remark.describe(self.spelling))
                );
            }
        }
        notices
    }

    pub(super) fn reading(&self, reading: &Reading, command: &str) -> Section {
        let (study, columns) = (&self.answers.study, &reading.columns);
        let mut notes = Vec::new();
        for remark in study.remarks() {
            if matches!(remark, Remark::SetAside(_) | Remark::Encoding(_) | Remark::MayBeSeries(_))
            {
                notes.push(html!("Note: {}.", remark.describe(self.spelling)));
            }
        }
        notes.extend(self.answers.cuts.all.iter().map(|cut| html!("{}", cut.text)));
        notes.extend(about_privacy(self.privacy));
        let row = |found: Found<'_>| {
            let discreet = reading.discreet[found.row].filter(|_| self.privacy == Privacy::Counts);
            let is_as_categories =
                found.text("kind") == Some("unreadable") && study.places().contains(&found.row);
            vec![
                Cell::html("Column", name(&columns.names[found.row])),
                Cell::text(
                    "Kind",
                    if is_as_categories { Some("categories") } else { found.text("kind") },
                ),
                Cell::count("Values", found.number("n").filter(|_| !is_as_categories)),
                Cell::count("Gaps", found.number("missing").filter(|_| !is_as_categories)),
                Cell::count("Distinct", found.number("distinct").filter(|_| !is_as_categories)),
                Cell::text("Note", discreet.or(found.text("note"))),
            ]
        };
        // A command that gives the order of some categories names them all.
        let names_rare = |&place: &usize| {
            let ordered = study.series(place).filter(|series| !series.is_categorical());
            let mut labels = ordered.into_iter().flat_map(|series| series.labels());
            labels.any(|label| command.contains(label) && !self.pictures.names(place, label))
        };
        let reveals = command.contains("order") && study.places().iter().any(names_rare);
        let body = html!(
            "{}{}{}",
            bullets(notes),
            list("Columns", FIRST_COLUMNS, Found::all(columns).map(row)),
            to_repeat(command).filter(|_| !reveals)
        );
        Section { id: "reading", label: "About", title: html!("How the table was read"), body }
    }
}
