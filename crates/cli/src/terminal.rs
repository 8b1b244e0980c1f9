//! Results as a table that fits a terminal. CSV and JSON have every field in full.

use comfy_table::{CellAlignment, Table, presets};
use depmeter_report::shortened;

use crate::cell::{Cell, printable};

const WIDTH: usize = 100;
const GAP: usize = 2;

/// These stand next to the score, and are left out where no row has them.
const DETAIL: [&str; 4] = ["low", "high", "shape", "beyond"];
const DIRECTION: [&str; 2] = ["x_predicts_y", "y_predicts_x"];

/// Words stand behind the numbers.
const LAST: [&str; 2] = ["meaning", "note"];

/// These would not fit beside the rest. They get a table of their own, with the fields that tell its rows apart.
const EFFECT: [&str; 4] = ["effect", "effect_low", "effect_high", "contrast"];
const KEYS: [&str; 2] = ["column", "segment"];

/// An effect has the decimals that give this many digits of the width of its interval.
const EFFECT_DIGITS: f64 = 3.0;

/// A name is not cut to fewer characters than this.
const SHORTEST_NAME: usize = 16;

struct Column {
    name: String,
    cells: Vec<String>,
    is_text: bool,
}

impl Column {
    fn width(&self) -> usize {
        self.cells.iter().chain([&self.name]).map(|cell| cell.chars().count()).max().unwrap_or(0)
    }

    fn is_empty(&self) -> bool {
        self.cells.iter().all(|cell| cell.is_empty() || cell == "-")
    }
}

pub(crate) fn table(header: &[&str], rows: impl Iterator<Item = Vec<Cell>>) -> String {
    let column = |name: &&str| Column { name: printable(name), cells: Vec::new(), is_text: true };
    let mut columns: Vec<Column> = header.iter().map(column).collect();
    // Only a list of scores has the direction. A square has the user's own names.
    let has_detail = header.windows(2).any(|names| names == DIRECTION) && header.contains(&"note");
    let has_effects = header.ends_with(&EFFECT) && header.contains(&"note");
    let mut effects = Vec::new();
    if has_effects {
        columns.truncate(header.len() - EFFECT.len());
    }
    for mut row in rows {
        let effect = row.split_off(columns.len());
        for (column, cell) in columns.iter_mut().zip(row) {
            column.is_text = matches!(cell, Cell::Text(_));
            let name = column.name.as_str();
            column.cells.push(match cell {
                Cell::Number(Some(end)) if has_detail && DETAIL.contains(&name) => {
                    format!("{end:.3}")
                }
                Cell::Number(Some(share)) if has_detail && DIRECTION.contains(&name) => {
                    format!("{share:.2}")
                }
                cell => cell.for_people(),
            });
        }
        effects.extend(effect_row(&columns, &effect));
    }
    let effects = effect_table(&columns, effects);
    let mut footnotes = Vec::new();
    if has_detail {
        arrange(&mut columns);
        footnotes = fit(&mut columns);
    }
    [render(&columns)].into_iter().chain(footnotes).chain(effects).collect::<Vec<_>>().join("\n")
}

fn keys(columns: &[Column]) -> impl Iterator<Item = &Column> {
    columns.iter().filter(|column| KEYS.contains(&&*column.name))
}

/// The keys of the latest row of some columns and then its effect, if it has one.
fn effect_row(columns: &[Column], effect: &[Cell]) -> Option<Vec<String>> {
    let &[
        Cell::Number(Some(size)),
        Cell::Number(Some(low)),
        Cell::Number(Some(high)),
        ref contrast,
    ] = effect
    else {
        return None;
    };
    let decimals = (EFFECT_DIGITS - (high - low).log10()).floor().clamp(0.0, 6.0) as usize;
    let is_plain = (1e-4..1e12).contains(&low.abs().max(high.abs()));
    let scale = 10_f64.powi(decimals as i32);
    let shown = |value: f64| match is_plain {
        // Adding 0 keeps a small negative number from showing as -0.
        true => format!("{:.decimals$}", (value * scale).round() / scale + 0.0),
        false => format!("{value:.2e}"),
    };
    let mut row = Vec::from_iter(keys(columns).flat_map(|key| key.cells.last().cloned()));
    row.extend([size, low, high].map(shown));
    row.push(contrast.for_people());
    Some(row)
}

/// With an empty line above it.
fn effect_table(columns: &[Column], rows: Vec<Vec<String>>) -> Option<String> {
    let names = keys(columns).map(|key| key.name.as_str()).chain(EFFECT);
    let column = |(place, name): (usize, &str)| Column {
        name: name.to_owned(),
        cells: rows.iter().map(|row| row[place].clone()).collect(),
        is_text: !name.starts_with("effect"),
    };
    (!rows.is_empty())
        .then(|| format!("\n{}", render(&Vec::from_iter(names.enumerate().map(column)))))
}

/// Any segment goes before the score, the detail behind it, and words to the end.
fn arrange(columns: &mut Vec<Column>) {
    let is_detail = |column: &Column| DETAIL.contains(&&*column.name);
    let is_direction = |column: &Column| DIRECTION.contains(&&*column.name);
    columns.retain(|column| !(column.is_empty() && (is_detail(column) || is_direction(column))));
    let detail: Vec<Column> = columns.extract_if(.., |column| is_detail(column)).collect();
    let behind = position(columns, "score").map_or(0, |score| score + 1);
    columns.splice(behind..behind, detail);
    if let Some((segment, score)) = position(columns, "segment").zip(position(columns, "score")) {
        columns[score..=segment].rotate_right(1);
        // The question is whether the segments differ, so that is what is shown of the tests.
        let unasked =
            if position(columns, "measure").is_some() { "difference_q" } else { "difference_p" };
        columns.retain(|column| column.name != "q_value" && column.name != unasked);
    }
    columns.sort_by_key(|column| LAST.iter().position(|&name| name == column.name));
}

/// Gives up what matters least until the table fits, and returns the lines to print below it.
fn fit(columns: &mut Vec<Column>) -> Vec<String> {
    let mut footnotes = Vec::new();
    if excess(columns) > 0
        && let Some(note) = position(columns, "note")
    {
        footnotes = number_notes(&mut columns[note]);
        columns.retain(|column| column.name != "note" || !column.is_empty());
    }
    if excess(columns) > 0 {
        columns.retain(|column| !DIRECTION.contains(&&*column.name));
    }
    if excess(columns) > 0
        && ["q_value", "segment"].iter().any(|name| position(columns, name).is_some())
    {
        columns.retain(|column| column.name != "p_value");
    }
    while excess(columns) > 0 {
        let names = columns.iter_mut().filter(|column| column.is_text);
        let Some(widest) = names.max_by_key(|column| column.width()) else { break };
        let width = widest.width();
        if width <= SHORTEST_NAME {
            break;
        }
        widest.cells.iter_mut().for_each(|name| *name = shortened(name, width - 1));
    }
    footnotes
}

fn position(columns: &[Column], name: &str) -> Option<usize> {
    columns.iter().position(|column| column.name == name)
}

fn excess(columns: &[Column]) -> usize {
    let width: usize = columns.iter().map(|column| column.width() + GAP).sum();
    width.saturating_sub(WIDTH + GAP)
}

/// Replaces each note by a number, and returns what the numbers stand for.
fn number_notes(notes: &mut Column) -> Vec<String> {
    let mut distinct: Vec<String> = Vec::new();
    for cell in notes.cells.iter_mut().filter(|cell| !cell.is_empty()) {
        let known = distinct.iter().position(|note| note == cell);
        distinct.extend(known.is_none().then(|| cell.clone()));
        *cell = format!("[{}]", known.map_or(distinct.len(), |index| index + 1));
    }
    distinct.iter().zip(1..).map(|(note, number)| format!("[{number}] {note}")).collect()
}

fn render(columns: &[Column]) -> String {
    let mut table = Table::new();
    table.load_preset(presets::NOTHING).set_header(columns.iter().map(|column| &column.name));
    for row in 0..columns.first().map_or(0, |column| column.cells.len()) {
        table.add_row(columns.iter().map(|column| &column.cells[row]));
    }
    for (shown, column) in table.column_iter_mut().zip(columns) {
        let alignment = if column.is_text { CellAlignment::Left } else { CellAlignment::Right };
        shown.set_padding((0, GAP as u16)).set_cell_alignment(alignment);
    }
    table.trim_fmt()
}
