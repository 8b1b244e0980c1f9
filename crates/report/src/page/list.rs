//! A table that the reader can sort, show whole and save.

use super::html::{Html, html, with_names};
use super::pictures::size_text;
use super::words;
use crate::numbers::{significant, written};
use crate::privacy::Privacy;

/// A longer text would be a tall stack of words in a narrow column.
const LONG: usize = 40;

/// One cell, with the heading of its column.
pub(super) struct Cell {
    heading: &'static str,
    html: Html,
    is_number: bool,
    /// Whether it needs a wide column.
    is_long: bool,
    /// What a number is sorted by and saved as.
    value: Option<f64>,
}

impl Cell {
    pub(super) fn html(heading: &'static str, html: Html) -> Self {
        Self { heading, html, is_number: false, is_long: false, value: None }
    }

    pub(super) fn text(heading: &'static str, text: Option<&str>) -> Self {
        let text = text.unwrap_or_default();
        Self { is_long: text.chars().count() > LONG, ..Self::html(heading, with_names(text)) }
    }

    fn number(heading: &'static str, value: Option<f64>, text: Option<String>) -> Self {
        let html = html!("{}", text.as_deref().unwrap_or("–"));
        Self { is_number: true, value, ..Self::html(heading, html) }
    }

    /// The score of a pair, which rests on ranks alone and so may be saved in full.
    pub(super) fn pair_score(value: Option<f64>) -> Self {
        Self::number("Score", value, value.map(words::score))
    }

    pub(super) fn score(heading: &'static str, value: Option<f64>) -> Self {
        Self::number(heading, value.map(coarse), value.map(words::score))
    }

    pub(super) fn share(heading: &'static str, value: Option<f64>) -> Self {
        Self::number(heading, value.map(coarse), value.map(words::share))
    }

    pub(super) fn probability(heading: &'static str, value: Option<f64>) -> Self {
        Self::number(heading, value.map(coarse), value.map(words::probability))
    }

    /// The rows of a group, as its pictures give them.
    pub(super) fn size(heading: &'static str, rows: Option<f64>, privacy: Privacy) -> Self {
        Self::number(
            heading,
            rows.map(|rows| privacy.rounded(rows)),
            rows.map(|rows| size_text(rows, privacy)),
        )
    }

    pub(super) fn count(heading: &'static str, value: Option<f64>) -> Self {
        Self::number(heading, value, value.map(written))
    }
}

/// The test of a series uses its values, and its further digits could give an extreme one away.
fn coarse(value: f64) -> f64 {
    significant(value, 3)
}

pub(super) struct Row {
    pub(super) cells: Vec<Cell>,
    /// The places in the table of the columns that it is about, by which a filter finds it.
    pub(super) columns: Vec<usize>,
}

impl From<Vec<Cell>> for Row {
    fn from(cells: Vec<Cell>) -> Self {
        Self { cells, columns: Vec::new() }
    }
}

/// The script shows the `first` rows, until the reader asks for all. A column that is empty throughout is left out.
pub(super) fn list(title: &str, first: usize, rows: impl IntoIterator<Item: Into<Row>>) -> Html {
    let rows: Vec<Row> = rows.into_iter().map(Into::into).collect();
    let Some(top) = rows.first() else { return Html::default() };
    let is_used = |&column: &usize| rows.iter().any(|row| !row.cells[column].html.is_empty());
    let used = Vec::from_iter((0..top.cells.len()).filter(is_used));

    let (mut head, mut body) = (Html::default(), Html::default());
    for cell in used.iter().map(|&column| &top.cells[column]) {
        head +=
            html!("<th scope=col{}>{}</th>", cell.is_number.then_some(" class=n"), cell.heading);
    }
    for row in &rows {
        let columns = Vec::from_iter(row.columns.iter().map(usize::to_string)).join(" ");
        body += html!("<tr data-columns=\"{}\">", columns);
        for cell in used.iter().map(|&column| &row.cells[column]) {
            let value = cell.value.map(|value| format!("{:e}", significant(value, 9)));
            body += match cell.is_number {
                true => html!("<td class=n data-value=\"{}\">{}</td>", value, cell.html),
                false => html!("<td{}>{}</td>", cell.is_long.then_some(" class=long"), cell.html),
            };
        }
        body += html!("</tr>\n");
    }
    html!(
        "<div class=list data-first={}><div class=scroll tabindex=0 role=region aria-label=\"{}\">\
         <table><thead><tr>{}</tr></thead><tbody>\n{}</tbody></table></div></div>\n",
        first,
        title,
        head,
        body
    )
}
