//! Findings in plain sentences, as HTML.

use std::collections::BTreeMap;

use depmeter::{Findings, Remark};

use super::answers::{Answers, Standing, ends};
use super::html::{escaped, name, probability, score};
use super::viewer::Viewer;
use crate::findings::{RATE, direct, discoveries};

/// One column predicts the other, and not the reverse, if its share is so much larger.
const LOPSIDED: f64 = 0.15;

/// A lead is among the main findings from this score on.
const STRONG: f64 = 0.5;

fn end(findings: &Findings, field: &str, row: usize) -> String {
    name(findings.text(field, row).unwrap_or_default())
}

pub(super) fn both(findings: &Findings, row: usize) -> String {
    format!("{} and {}", end(findings, "x", row), end(findings, "y", row))
}

/// As in "a, b and c".
pub(super) fn listed(mut parts: Vec<String>) -> String {
    match parts.pop() {
        Some(last) if !parts.is_empty() => format!("{} and {last}", parts.join(", ")),
        last => last.unwrap_or_default(),
    }
}

pub(super) fn set(findings: &Findings, field: &str, row: usize) -> String {
    listed(findings.columns(field, row).iter().map(|&place| name(&findings.names[place])).collect())
}

fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

pub(super) fn shape(findings: &Findings, row: usize) -> &'static str {
    match findings.text("shape", row).unwrap_or_default() {
        "rising" => "both rise together",
        "falling" => "one falls as the other rises",
        "u" => "a curve with one bend",
        "wave" => "a curve with several bends",
        "spread" => "one sets the other's spread",
        "pattern" => "a pattern, but no curve",
        "groups" => "groups differ",
        _ => "",
    }
}

pub(super) fn interval(findings: &Findings, row: usize) -> Option<String> {
    Some(format!("{:.2} to {:.2}", findings.number("low", row)?, findings.number("high", row)?))
}

/// Which column predicts the other better.
pub(super) fn direction(findings: &Findings, row: usize) -> String {
    let shares = findings.number("x_predicts_y", row).zip(findings.number("y_predicts_x", row));
    let Some((forward, backward)) = shares.filter(|_| is_real(findings, row)) else {
        return String::new();
    };
    let [x, y] = ["x", "y"].map(|field| end(findings, field, row));
    match forward - backward {
        LOPSIDED.. => format!("{x} predicts {y}"),
        gap if gap <= -LOPSIDED => format!("{y} predicts {x}"),
        _ => "both ways".to_owned(),
    }
}

pub(super) fn is_real(findings: &Findings, row: usize) -> bool {
    findings.number("q_value", row).is_some_and(|q_value| q_value <= RATE)
}

pub(super) fn standing(answers: &Answers, pair: [usize; 2]) -> String {
    match answers.standing(pair) {
        Some(Standing::Direct) => "direct".to_owned(),
        Some(Standing::Copies) => "near copies".to_owned(),
        Some(Standing::Explained(columns)) => format!("through {}", name(columns)),
        None => String::new(),
    }
}

pub(super) fn about_pair(answers: &Answers, findings: &Findings, row: usize) -> String {
    let note = escaped(findings.text("note", row).unwrap_or_default());
    let Some(value) = findings.number("score", row) else {
        return format!("There is no score: {note}.");
    };
    let interval = interval(findings, row).map(|range| format!(" (95% interval {range})"));
    let rows = findings.number("n", row).unwrap_or_default();
    let mut text = format!(
        "The score is <b>{value:.2}</b>{}, from {rows} rows. ",
        interval.unwrap_or_default()
    );
    let q_value = probability(findings.number("q_value", row));
    if !is_real(findings, row) {
        text += &format!("That may be chance (q-value {q_value}). ");
    } else {
        text += &format!("That is beyond chance (q-value {q_value}). ");
        text.extend(
            Some(shape(findings, row))
                .filter(|shape| !shape.is_empty())
                .map(|shape| format!("Shape: {shape}. ")),
        );
    }
    text += &match answers.standing(ends(findings, row)) {
        Some(Standing::Direct) => "No other columns explain the link. ".to_owned(),
        Some(Standing::Copies) => "The two are near copies. ".to_owned(),
        Some(Standing::Explained(columns)) => {
            format!("Nothing sure is left of it given {}. ", name(columns))
        }
        None => String::new(),
    };
    if note.is_empty() { text } else { format!("{text}Note: {note}.") }
}

/// The rows of the strongest discoveries that are direct links, or with none of those of all.
pub(super) fn strongest(answers: &Answers) -> Vec<usize> {
    let is_direct =
        |&row: &usize| answers.standing(ends(&answers.pairs, row)) == Some(Standing::Direct);
    let direct: Vec<usize> = discoveries(&answers.pairs).filter(is_direct).collect();
    if direct.is_empty() { discoveries(&answers.pairs).collect() } else { direct }
}

pub(super) fn summary(answers: &Answers, viewer: &Viewer) -> Vec<String> {
    let pairs = &answers.pairs;
    let (real, total) = (discoveries(pairs).count(), pairs.total);
    let mut sentences = vec![match real {
        0 if total == 1 => "The two columns do not depend on each other beyond chance.".to_owned(),
        0 => format!("None of the {total} pairs of columns depends on each other beyond chance."),
        _ if total == 1 => "The two columns depend on each other beyond chance.".to_owned(),
        _ if total > pairs.rows() as u64 => {
            format!("Of {total} pairs of columns, at least <b>{real}</b> are linked beyond chance.")
        }
        _ => format!(
            "Of {total} pairs of columns, <b>{real}</b> {} linked beyond chance.",
            if real == 1 { "is" } else { "are" }
        ),
    }];
    if let Some(graph) = answers.graph.as_ref().ok().filter(|_| real > 1) {
        sentences.extend(about_graph(answers, graph));
    }
    if let Some(&row) = strongest(answers).first() {
        let kind = if answers.standing(ends(pairs, row)) == Some(Standing::Direct) {
            "direct "
        } else {
            ""
        };
        let shape = Some(shape(pairs, row)).filter(|shape| !shape.is_empty());
        sentences.push(format!(
            "The clearest {kind}link is between {}, with a score of {}{}.",
            viewer.button(pairs, row),
            score(pairs.number("score", row)),
            shape.map(|shape| format!(": {shape}")).unwrap_or_default()
        ));
    }
    if let Some((target, Ok(steps))) = &answers.selection {
        sentences.extend(about_selection(target, steps));
    }
    if let (Ok(missed), Some(&row)) = (&answers.missed, answers.missed_rows().first()) {
        sentences.push(format!(
            "A correlation would have missed much of {}, such as that of {}: score {}, correlation {}.",
            counted(answers.missed_rows().len(), "link", "links"),
            viewer.button(missed, row),
            score(missed.number("score", row)),
            score(missed.number("spearman", row))
        ));
    }
    if let Ok(sets) = &answers.interactions
        && let Some(row) = discoveries(sets).next()
    {
        sentences.push(format!(
            "{} interact: the link of two of them changes with the third.",
            set(sets, "columns", row)
        ));
    }
    if let Some(Ok(lags)) = &answers.lags
        && let Some(row) = leading(lags).find(|&row| lags.number("score", row) >= Some(STRONG))
    {
        let lag = counted(lags.number("lag", row).unwrap_or_default() as usize, "row", "rows");
        sentences.push(format!("{} leads {} by {lag}.", end(lags, "x", row), end(lags, "y", row)));
    }
    sentences
}

/// The discoveries in which one series is ahead.
pub(super) fn leading(lags: &Findings) -> impl Iterator<Item = usize> {
    discoveries(lags).filter(|&row| lags.number("lag", row) > Some(0.0))
}

fn about_graph(answers: &Answers, graph: &Findings) -> Vec<String> {
    let (mut links, mut copies, mut degrees) = (0, Vec::new(), BTreeMap::<usize, usize>::new());
    for row in direct(graph) {
        if answers.standing(ends(graph, row)) == Some(Standing::Copies) {
            copies.push(row);
        } else {
            links += 1;
            ends(graph, row).into_iter().for_each(|end| *degrees.entry(end).or_default() += 1);
        }
    }
    let mut sentence =
        format!("<b>{links}</b> of the links {} direct", if links == 1 { "is" } else { "are" });
    sentence += if links + copies.len() < graph.rows() {
        ", and other columns explain the rest."
    } else {
        "."
    };
    if let Some((&hub, degree)) =
        degrees.iter().max_by_key(|(_, degree)| **degree).filter(|(_, degree)| **degree >= 3)
    {
        sentence += &format!(" {} has {degree} of them.", name(&graph.names[hub]));
    }
    let copies = copies.first().map(|&row| match copies.len() {
        1 => format!("{} are near copies of each other.", both(graph, row)),
        count => format!("{count} pairs are near copies, such as {}.", both(graph, row)),
    });
    [sentence].into_iter().chain(copies).collect()
}

fn about_selection(target: &str, steps: &Findings) -> Vec<String> {
    let (target, count) = (name(target), steps.rows());
    let mut picks: Vec<String> = (0..count.min(4)).map(|row| end(steps, "column", row)).collect();
    if count > 4 {
        picks.push(format!("{} more", count - 4));
    }
    let mut sentences = vec![match count {
        0 => format!("No column tells anything sure about {target}."),
        _ => format!(
            "{target} is best explained by {}: score {}.",
            listed(picks),
            score(steps.number("score", count - 1))
        ),
    }];
    for remark in &steps.remarks {
        if let Remark::Leak(columns) = remark {
            let columns = listed(columns.iter().map(|column| name(column)).collect());
            sentences.push(format!(
                "The gaps in {columns} give {target} away. Check that they were known before it."
            ));
        }
    }
    sentences
}
