//! The parts of the page, in their order.

use std::collections::HashMap;

use depmeter::{Findings, Study};

use super::answers::{Answer, Answers, Standing, ends};
use super::html::{Cell, escaped, name, probability, score, svg, table};
use super::viewer::{Viewer, picture};
use super::words;
use crate::figure::{shade, shortened};
use crate::findings::{direct, discoveries, marked_links};

/// The rows of a short list.
pub(super) const FEW: usize = 10;

/// The pairs whose pictures stand in the page itself, and so in print.
const SHOWN: usize = 4;

struct Page<'p> {
    study: &'p Study<'p>,
    answers: &'p Answers,
    viewer: &'p Viewer,
}

pub(super) fn all(study: &Study<'_>, answers: &Answers, viewer: &Viewer, command: &str) -> String {
    let page = Page { study, answers, viewer };
    let mut sections = vec![
        ("findings", "Main findings".to_owned(), page.findings()),
        ("links", "Direct links".to_owned(), or_reason(&answers.graph, |graph| page.links(graph))),
        ("map", "Heat map".to_owned(), page.heat_map()),
        ("pairs", "Pairs".to_owned(), page.pairs()),
        (
            "missed",
            "What a correlation would have missed".to_owned(),
            or_reason(&answers.missed, |all| page.missed(all)),
        ),
        ("interactions", "Interactions".to_owned(), or_reason(&answers.interactions, interactions)),
    ];
    if let Some((target, steps)) = &answers.selection {
        sections.push((
            "selection",
            format!("What explains {}", name(target)),
            or_reason(steps, selection),
        ));
    }
    if let Some(found) = &answers.lags {
        sections.push(("lags", "Which series leads".to_owned(), or_reason(found, lags)));
    }
    sections.push(("reading", "How the table was read".to_owned(), page.reading(command)));

    let (mut contents, mut body) = (String::new(), String::new());
    for (id, title, html) in sections {
        contents += &format!("<a href=\"#{id}\">{title}</a> ");
        body += &format!("<section id={id}><h2>{title}</h2>\n{html}</section>\n");
    }
    let size = format!("{} rows, {} columns studied", study.rows(), study.places().len());
    format!("<p class=quiet>{size}</p>\n<nav aria-label=Contents>{contents}</nav>\n{body}")
}

fn or_reason(answer: &Answer, show: impl FnOnce(&Findings) -> String) -> String {
    match answer {
        Ok(findings) => show(findings),
        Err(error) => format!("<p>This could not be asked: {}.</p>", escaped(&error.to_string())),
    }
}

fn list(items: impl IntoIterator<Item = String>) -> String {
    format!(
        "<ul>{}</ul>\n",
        String::from_iter(items.into_iter().map(|item| format!("<li>{item}</li>")))
    )
}

fn score_cell(findings: &Findings, field: &str, row: usize) -> Cell {
    Cell::number(findings.number(field, row), score)
}

fn q_cell(findings: &Findings, row: usize) -> Cell {
    Cell::number(findings.number("q_value", row), probability)
}

/// Says how many there are, if a list shows only the first few.
fn first_of(count: usize) -> String {
    if count > FEW { format!(" These are the first {FEW} of {count}.") } else { String::new() }
}

impl Page<'_> {
    fn findings(&self) -> String {
        let pairs = &self.answers.pairs;
        let mut html = list(words::summary(self.answers, self.viewer));
        html += "<p class=quiet>A score runs from 0, for unrelated columns, to 1, where one determines the other. \
                 For a straight line with normal noise it is the size of the correlation, but it sees any shape. \
                 A link is not a cause.</p>";
        html + &self.pictures(pairs, words::strongest(self.answers), SHOWN)
    }

    fn pictures(&self, findings: &Findings, rows: Vec<usize>, count: usize) -> String {
        let mut html = String::new();
        for row in rows.into_iter().take(count) {
            let Some(picture) = picture(self.study, ends(findings, row)) else { continue };
            let (title, score) = (words::both(findings, row), score(findings.number("score", row)));
            html += &format!(
                "<figure><figcaption>{title}: score {score}</figcaption>{picture}</figure>\n"
            );
        }
        format!("<div class=pictures>{html}</div>")
    }

    fn links(&self, graph: &Findings) -> String {
        if direct(graph).next().is_none() {
            return "<p>No direct link was found.</p>".to_owned();
        }
        let attributes = |row: usize| {
            let label = ["x", "y"]
                .map(|end| escaped(graph.text(end, row).unwrap_or_default()))
                .join(" and ");
            format!(
                "{} tabindex=\"0\" role=\"button\" aria-label=\"{label}\"",
                self.viewer.attribute(ends(graph, row))
            )
        };
        format!(
            "<p>Two columns are joined if no others explain their link. <span class=hint>Choose a line to see the \
             pair.</span></p><div class=\"scroll graph\">{}</div>",
            svg(&marked_links(graph, attributes))
        )
    }

    fn heat_map(&self) -> String {
        let Answers { core, of_core, pairs, .. } = self.answers;
        let Some(matrix) = self.answers.matrix() else { return String::new() };
        // The q-values of the whole table come last, and so replace those of its part.
        let mut is_real = HashMap::new();
        for findings in [of_core, pairs] {
            is_real.extend(
                (0..findings.rows())
                    .map(|row| (ends(findings, row), words::is_real(findings, row))),
            );
        }
        let order = matrix.clustered_order();
        let label = |column: usize| name(&shortened(&pairs.names[core[column]], 28));
        let mut html = String::from_iter(
            order.iter().map(|&y| format!("<th scope=col><span>{}</span></th>", label(y))),
        );
        html = format!("<tr><td></td>{html}</tr>");
        for &x in &order {
            html += &format!("\n<tr><th scope=row>{}</th>", label(x));
            for &y in &order {
                let pair = [core[x].min(core[y]), core[x].max(core[y])];
                let Some(score) = matrix.rows()[x][y].filter(|_| x != y) else {
                    html += "<td></td>";
                    continue;
                };
                let text = format!("{score:.2}").replace("0.", ".").replace("1.00", "1");
                let (text, style) = match is_real.get(&pair) {
                    Some(true) => (text, format!("background:{}", shade(score))),
                    _ => (format!("({text})"), "color:#666".to_owned()),
                };
                html += &format!(
                    "<td><button{} style=\"{style}\">{text}</button></td>",
                    self.viewer.attribute(pair)
                );
            }
            html += "</tr>";
        }
        format!(
            "<p>The score of each pair, with related columns side by side. A score in brackets may be chance. \
             <span class=hint>Choose a cell to see the pair; the arrow keys move between cells.</span></p>\
             <div class=scroll><table class=heat style=\"--columns:{}\">{html}</table></div>",
            order.len()
        )
    }

    fn pairs(&self) -> String {
        let pairs = &self.answers.pairs;
        let row = |row: usize| {
            let shape =
                if words::is_real(pairs, row) { words::shape(pairs, row) } else { "may be chance" };
            let reason =
                pairs.number("score", row).map_or(pairs.text("note", row), |_| Some(shape));
            vec![
                Cell::html(self.viewer.button(pairs, row)),
                score_cell(pairs, "score", row),
                Cell::number(pairs.number("low", row), |_| {
                    words::interval(pairs, row).unwrap_or_default()
                }),
                q_cell(pairs, row),
                Cell::count(pairs.number("n", row)),
                Cell::text(reason),
                Cell::html(words::direction(pairs, row)),
                Cell::html(words::standing(self.answers, ends(pairs, row))),
            ]
        };
        let header =
            ["Pair", "Score", "95% interval", "q-value", "Rows", "Shape", "Direction", "Link"];
        format!(
            "<p>The pairs that are surely strongest come first. Of those with a q-value under 0.05, expect at most \
             one in twenty to be chance.</p><p class=hint><label>Filter <input type=search></label> \
             <span role=status></span></p>{}<p class=hint><button class=more hidden>Show all</button></p>",
            table("Pairs", &header, (0..pairs.rows()).map(row))
        )
    }

    fn missed(&self, missed: &Findings) -> String {
        let rows = self.answers.missed_rows();
        if rows.is_empty() {
            return "<p>Nothing much: no pair of numbers scores far above its rank correlation.</p>".to_owned();
        }
        let row = |&row: &usize| {
            let (pair, shape) = (self.viewer.button(missed, row), words::shape(missed, row));
            vec![
                Cell::html(pair),
                score_cell(missed, "score", row),
                score_cell(missed, "spearman", row),
                Cell::text(Some(shape)),
            ]
        };
        format!(
            "<p>These pairs score far above their rank correlation.{}</p>{}{}",
            first_of(rows.len()),
            table(
                "Missed pairs",
                &["Pair", "Score", "Correlation", "Shape"],
                rows.iter().take(FEW).map(row)
            ),
            self.pictures(missed, rows.clone(), SHOWN / 2)
        )
    }

    fn reading(&self, command: &str) -> String {
        let Answers { columns, graph, left_out, .. } = self.answers;
        let mut notes = vec![escaped(&self.study.summary())];
        if let Ok(graph) = graph {
            let copies = direct(graph)
                .filter(|&row| self.answers.standing(ends(graph, row)) == Some(Standing::Copies));
            let copies: Vec<String> = copies.map(|row| words::both(graph, row)).collect();
            notes.extend(
                (!copies.is_empty()).then(|| format!("Near copies: {}.", copies.join("; "))),
            );
        }
        let asked = [graph, &self.answers.interactions].into_iter().flatten();
        let remarks = asked.flat_map(|findings| &findings.remarks);
        let remarks = remarks.filter(|remark| !matches!(remark, depmeter::Remark::NoDiscovery(_)));
        notes.extend(
            remarks.map(|remark| escaped(&remark.describe(depmeter::Spelling::Flags)) + "."),
        );
        notes.extend(left_out.iter().cloned());
        let undrawn = self.viewer.without_picture();
        notes.extend(
            (undrawn > 0).then(|| {
                format!("To keep the page small, {undrawn} of its pairs have no picture.")
            }),
        );
        let row = |row: usize| {
            let count = |field: &str| Cell::count(columns.number(field, row));
            let text = |field: &str| Cell::text(columns.text(field, row));
            vec![
                Cell::html(name(&columns.names[row])),
                text("kind"),
                count("n"),
                count("missing"),
                count("distinct"),
                text("note"),
            ]
        };
        let header = ["Column", "Kind", "Values", "Gaps", "Distinct", "Note"];
        let mut html = list(notes) + &table("Columns", &header, (0..columns.rows()).map(row));
        if !command.is_empty() {
            html += &format!("<p>To repeat this report:</p><pre>{}</pre>", escaped(command));
        }
        html + &format!("<p class=quiet>Made by depmeter {}.</p>", env!("CARGO_PKG_VERSION"))
    }
}

fn interactions(sets: &Findings) -> String {
    let count = discoveries(sets).count();
    if count == 0 {
        return "<p>No three columns were found to matter only together.</p>".to_owned();
    }
    let row = |row: usize| {
        vec![
            Cell::html(words::set(sets, "columns", row)),
            score_cell(sets, "score", row),
            q_cell(sets, row),
        ]
    };
    format!(
        "<p>In each of these triples, the link of two columns changes with the third.{}</p>{}",
        first_of(count),
        table(
            "Interactions",
            &["Columns", "Score", "q-value"],
            discoveries(sets).take(FEW).map(row)
        )
    )
}

fn selection(steps: &Findings) -> String {
    if steps.rows() == 0 {
        return "<p>No column tells anything sure about it.</p>".to_owned();
    }
    let row = |row: usize| {
        vec![
            Cell::html(words::set(steps, "column", row)),
            score_cell(steps, "score", row),
            score_cell(steps, "gain", row),
            Cell::number(steps.number("p_value", row), probability),
            Cell::html(words::set(steps, "substitutes", row)),
            Cell::text(steps.text("note", row)),
        ]
    };
    let header = ["Column", "Score so far", "Gain", "p-value", "Would do as well", "Note"];
    format!(
        "<p>Each column adds the most to those above it. Its gain is how strongly it goes with what they left.</p>{}",
        table("Selection", &header, (0..steps.rows()).map(row))
    )
}

fn lags(lags: &Findings) -> String {
    let count = words::leading(lags).count();
    if count == 0 {
        return "<p>No series surely leads another.</p>".to_owned();
    }
    let row = |row: usize| {
        let [x, y] = ["x", "y"].map(|end| Cell::html(words::set(lags, end, row)));
        vec![
            x,
            y,
            Cell::count(lags.number("lag", row)),
            score_cell(lags, "score", row),
            q_cell(lags, row),
        ]
    };
    format!(
        "<p>A change in the first series shows in the second so many rows later.{}</p>{}",
        first_of(count),
        table(
            "Lags",
            &["Leads", "Follows", "Rows later", "Score", "q-value"],
            words::leading(lags).take(FEW).map(row)
        )
    )
}
