//! Findings in plain sentences. Each says only what was tested.

use depmeter::analysis::Standing;

use super::answers::Answers;
use super::found::Found;
use super::html::{Html, html, listed, name};
use super::leads::Lead;
use crate::numbers::written;

/// It stands where a page first speaks of a score.
pub(super) const SCORE: &str = "A score says how closely two columns go together, in any shape: 0 is not at all, and 1 \
    means that one fixes the other. For a straight line it is about the size of the correlation.";

/// One column predicts the other, and not the reverse, if its share is so much larger.
const LOPSIDED: f64 = 0.15;

pub(super) fn score(score: f64) -> String {
    format!("{score:.2}")
}

/// The share of a target that is explained, in whole percent.
pub(super) fn share(share: f64) -> String {
    format!("{:.0}%", 100.0 * share)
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

/// A shape of the findings in words.
pub(super) fn shape(shape: &str) -> &'static str {
    match shape {
        "rising" => "both rise together",
        "falling" => "one falls as the other rises",
        "u" => "a curve with one bend",
        "wave" => "a curve with several bends",
        "spread" => "one sets the other's spread",
        "pattern" => "a pattern, but no curve",
        _ => "groups differ",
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

pub(super) fn lead(answers: &Answers<'_>, lead: &Lead) -> Html {
    let [x, y] = lead.places.map(|place| name(answers.name(place)));
    html!("{} leads {} by {}", x, y, lead.delay)
}

pub(super) fn interaction(answers: &Answers<'_>, roles: [usize; 3]) -> Html {
    let [x, y, third] = roles.map(|place| name(answers.name(place)));
    html!("The link of {} and {} changes with {}", x, y, third)
}

/// What became of a pair in the graph, in a few words.
pub(super) fn standing(answers: &Answers<'_>, pair: [usize; 2]) -> Html {
    let Some(&link) = answers.links(pair).first() else { return Html::default() };
    match (link.standing(), link.text("explained_by")) {
        (Some(Standing::Direct), _) => {
            html!("direct{}", answers.lead(link).map(|lead| format!(", after {}", lead.delay)))
        }
        (Some(Standing::Copies), _) => html!("direct, near copies"),
        (Some(Standing::Explained), Some(columns)) => html!("through {}", name(columns)),
        _ => Html::default(),
    }
}

/// The same for one row of the graph that has no lag, in a sentence.
pub(super) fn about_link(link: Found<'_>) -> Html {
    let (score, note) = (link.number("score").map(score), link.text("note"));
    let given = note.and_then(|note| note.strip_prefix("given"));
    match (link.standing(), link.text("explained_by")) {
        (Some(Standing::Direct), _) => html!(
            "This is a direct link, with a score of <b>{}</b>{}. ",
            score,
            given.map(|columns| format!(" after allowing for{columns}"))
        ),
        (Some(Standing::Copies), _) => {
            html!("The two are near copies, with a score of <b>{}</b>. ", score)
        }
        (Some(Standing::Explained), Some(columns)) => {
            let past = link.number("lag").map(|_| " and the past");
            html!("After allowing for {}{}, no clear link remains. ", name(columns), past)
        }
        _ => html!("The graph has no line for it{}. ", note.map(|note| format!(": {note}"))),
    }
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
        Some(q_value) => html!("That is beyond chance (q-value {}{}). ", q_value, family),
    };
    if let Some(beyond) = found.number("beyond") {
        text +=
            html!("What their trends, cycles and own pasts leave over scores {}. ", score(beyond));
    }
    html!("{}{}", text, note.map(|note| format!("Note: {note}. ")))
}
