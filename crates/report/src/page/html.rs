//! Text and tables as HTML. All that comes from a table passes through [`escaped`].

use crate::figure::{Figure, printable};

pub(super) fn escaped(text: &str) -> String {
    let text = printable(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    text.replace('"', "&quot;").replace('\'', "&#39;")
}

/// The name of a column, set apart from the words around it.
pub(super) fn name(text: &str) -> String {
    format!("<bdi>{}</bdi>", escaped(text))
}

pub(super) fn score(score: Option<f64>) -> String {
    score.map_or("–".to_owned(), |score| format!("{score:.2}"))
}

pub(super) fn probability(value: Option<f64>) -> String {
    match value {
        None => "–".to_owned(),
        Some(..0.001) => "&lt; 0.001".to_owned(),
        Some(value) => format!("{value:.3}"),
    }
}

/// One cell of a table.
pub(super) struct Cell {
    html: String,
    /// What a number is sorted by.
    value: Option<f64>,
}

impl Cell {
    pub(super) fn html(html: String) -> Self {
        Self { html, value: None }
    }

    pub(super) fn text(text: Option<&str>) -> Self {
        Self::html(escaped(text.unwrap_or_default()))
    }

    pub(super) fn number(value: Option<f64>, show: impl Fn(Option<f64>) -> String) -> Self {
        Self { html: show(value), value: Some(value.unwrap_or(-1.0)) }
    }

    pub(super) fn count(value: Option<f64>) -> Self {
        Self::number(value, |value| value.map(|count| count.to_string()).unwrap_or_default())
    }
}

/// A table that scrolls sideways where it does not fit.
pub(super) fn table(label: &str, header: &[&str], rows: impl Iterator<Item = Vec<Cell>>) -> String {
    let (mut head, mut body) = (String::new(), String::new());
    for row in rows {
        if head.is_empty() {
            for (title, cell) in header.iter().zip(&row) {
                let class = if cell.value.is_some() { " class=n" } else { "" };
                head += &format!("<th scope=col{class}>{title}</th>");
            }
        }
        body += "<tr>";
        for Cell { html, value } in row {
            body += &match value {
                Some(value) => format!("<td class=n data-value={value:.4e}>{html}</td>"),
                None => format!("<td>{html}</td>"),
            };
        }
        body += "</tr>\n";
    }
    format!(
        "<div class=scroll tabindex=0 role=region aria-label=\"{label}\"><table><thead><tr>{head}</tr></thead>\
         <tbody>\n{body}</tbody></table></div>\n"
    )
}

/// The figure as SVG that shrinks with the page.
pub(super) fn svg(figure: &Figure) -> String {
    let (svg, scene) = (figure.svg(), &figure.0);
    let svg = &svg[svg.find("<svg").unwrap_or(0)..];
    svg.replacen("<svg", &format!("<svg viewBox=\"0 0 {} {}\"", scene.width, scene.height), 1)
}
