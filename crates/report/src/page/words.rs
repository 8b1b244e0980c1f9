//! Findings in plain sentences. Each says only what was tested.

use depmeter::analysis::Standing;
use depmeter::{Findings, Remark};

use super::answers::{Answers, Found};
use super::html::{Html, html, listed, name};
use crate::numbers::written;

/// One column predicts the other, and not the reverse, if its share is so much larger.
const LOPSIDED: f64 = 0.15;

pub(super) fn score(score: f64) -> String {
    format!("{score:.2}")
}

pub(super) fn probability(value: f64) -> String {
    if value < 0.001 { "< 0.001".to_owned() } else { format!("{value:.3}") }
}

pub(super) fn counted(count: usize, one: &str, many: &str) -> Html {
    html!("{} {}", count, if count == 1 { one } else { many })
}

/// The columns that a field names.
pub(super) fn named(found: Found<'_>, field: &str) -> Html {
    listed(found.columns(field).iter().map(|&place| name(&found.findings.names[place])))
}

pub(super) fn both(found: Found<'_>) -> Html {
    html!("{} and {}", named(found, "x"), named(found, "y"))
}

pub(super) fn shape(found: Found<'_>) -> Option<&'static str> {
    Some(match found.text("shape")? {
        "rising" => "both rise together",
        "falling" => "one falls as the other rises",
        "u" => "a curve with one bend",
        "wave" => "a curve with several bends",
        "spread" => "one sets the other's spread",
        "pattern" => "a pattern, but no curve",
        _ => "groups differ",
    })
}

/// The shape of a discovery, or else why the pair is none.
pub(super) fn verdict(found: Found<'_>) -> Option<&'static str> {
    match found.number("q_value") {
        None => Some("not tested"),
        Some(_) if found.is_discovery() => shape(found),
        Some(_) => Some("may be chance"),
    }
}

pub(super) fn interval(found: Found<'_>) -> Option<String> {
    Some(format!("{:.2}\u{a0}to\u{a0}{:.2}", found.number("low")?, found.number("high")?))
}

/// The field of the column that predicts the other clearly better than the reverse.
pub(super) fn predictor(found: Found<'_>) -> Option<&'static str> {
    match found.number("x_predicts_y")? - found.number("y_predicts_x")? {
        _ if !found.is_discovery() => None,
        LOPSIDED.. => Some("x"),
        gap => (gap <= -LOPSIDED).then_some("y"),
    }
}

/// A lag in time, or else in rows or steps.
pub(super) fn delay(found: Found<'_>) -> Html {
    let lag = found.number("lag").unwrap_or_default();
    match found.text("delay") {
        None => counted(lag as usize, "row", "rows"),
        Some(delay) if delay == lag.to_string() => counted(lag as usize, "step", "steps"),
        Some(delay) => html!("{}", delay),
    }
}

pub(super) fn lead(found: Found<'_>) -> Html {
    html!("{} leads {} by {}", named(found, "x"), named(found, "y"), delay(found))
}

/// The longest lag that some findings tried.
pub(super) fn reach(findings: &Findings) -> Option<String> {
    findings.remarks.iter().find_map(|remark| match remark {
        Remark::Reach { steps, delay } if delay.is_empty() => Some(format!("{steps} rows")),
        Remark::Reach { steps, delay } if *delay == steps.to_string() => {
            Some(format!("{steps} steps"))
        }
        Remark::Reach { delay, .. } => Some(delay.clone()),
        _ => None,
    })
}

pub(super) fn interaction(answers: &Answers<'_>, roles: [usize; 3]) -> Html {
    let [x, y, third] = roles.map(|place| name(answers.name(place)));
    html!("The link of {} and {} changes with {}", x, y, third)
}

/// What became of a pair in the graph, in a few words.
pub(super) fn standing(answers: &Answers<'_>, pair: [usize; 2]) -> Html {
    let Some(&link) = answers.links(pair).first() else { return Html::default() };
    match (link.findings.standings[link.row], link.text("explained_by")) {
        (Standing::Direct, _) if link.number("lag") > Some(0.0) => {
            html!("direct, after {}", delay(link))
        }
        (Standing::Direct, _) => html!("direct"),
        (Standing::Copies, _) => html!("near copies"),
        (Standing::Explained, Some(columns)) => html!("through {}", name(columns)),
        _ => Html::default(),
    }
}

/// The same for one row of the graph, in a sentence.
fn about_link(link: Found<'_>) -> Html {
    let (score, note) = (link.number("score").map(score), link.text("note"));
    let given = note.filter(|note| note.starts_with("given")).map(|note| format!(" {note}"));
    match (link.findings.standings[link.row], link.text("explained_by")) {
        (Standing::Direct, _) if link.number("lag") > Some(0.0) => {
            html!("In the graph {}, with a score of <b>{}</b>{}. ", lead(link), score, given)
        }
        (Standing::Direct, _) => {
            html!("This is a direct link, with a score of <b>{}</b>{}. ", score, given)
        }
        (Standing::Copies, _) => {
            html!("The two are near copies, with a score of <b>{}</b>. ", score)
        }
        (Standing::Explained, Some(columns)) => {
            let past = link.number("lag").map(|_| " and the past");
            html!("With {}{} accounted for, no clear link remains. ", name(columns), past)
        }
        _ => html!("The graph has no line for it{}. ", note.map(|note| format!(": {note}"))),
    }
}

/// How a pair stands in the graph, and which of the two leads.
pub(super) fn about_links(answers: &Answers<'_>, pair: [usize; 2]) -> Html {
    let (links, is_direct) = (answers.links(pair), answers.is_direct(pair));
    let told =
        links.into_iter().filter(|link| link.findings.standings[link.row].is_direct() == is_direct);
    let mut text = Html::from_iter(told.map(about_link));
    for found in answers.leads_of(pair) {
        text += html!(
            "Taken as a pair, {}: the score is then {}. ",
            lead(found),
            found.number("score").map(score)
        );
    }
    text
}

/// The score of a pair by itself, and how sure it is.
pub(super) fn about_pair(answers: &Answers<'_>, found: Found<'_>) -> Html {
    let note = found.text("note");
    let Some(value) = found.number("score") else { return html!("There is no score: {}. ", note) };
    let interval = interval(found).map(|range| format!(" (95% interval {range})"));
    let mut text = html!(
        "The score is <b>{}</b>{}, from {} rows. ",
        score(value),
        interval,
        found.number("n").map(written)
    );
    let family = match &answers.target {
        Some(target) if std::ptr::eq(found.findings, &target.pairs) => {
            " among the pairs with the target"
        }
        _ if std::ptr::eq(found.findings, &answers.of_core) => " among the pairs of the heat map",
        _ => "",
    };
    text += match found.number("q_value").map(probability) {
        None => html!("It could not be tested. "),
        Some(q_value) if !found.is_discovery() => {
            html!("That may be chance (q-value {}{}). ", q_value, family)
        }
        Some(q_value) => {
            let shape = shape(found).map(|shape| format!("Shape: {shape}. "));
            html!("That is beyond chance (q-value {}{}). {}", q_value, family, shape)
        }
    };
    if let Some(beyond) = found.number("beyond") {
        text +=
            html!("Beyond their trends, cycles and own pasts, the two score {}. ", score(beyond));
    }
    html!("{}{}", text, note.map(|note| format!("Note: {note}. ")))
}
