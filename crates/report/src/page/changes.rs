//! The page about what has changed between two tables.
//!
//! The notes of `diff` quote medians and labels, so the page words each change anew from its rounded counts.

use std::collections::BTreeMap;

use depmeter::{Diff, Remark, Report, Spelling};

use super::document::{Document, Section, about_privacy, to_repeat};
use super::found::Found;
use super::html::{Html, beside, bullets, html, name, panel, with_names};
use super::labelled_gaps;
use super::list::{Cell, list};
use super::pictures::{Bar, Picture, Pictures, ranking};
use super::views::{Key, View, Views};
use super::words::{self, counted};
use crate::privacy::Privacy;

/// The changes of the chart, those that get a card, and those that have a picture at all.
const RANKED: usize = 10;
const CARDS: usize = 9;
const DRAWN: usize = 500;

/// The shape of a link with a lower score would not show in its picture.
const LEAST_SHAPED: f64 = 0.15;

const SIZE: &str = "The size of a change runs from 0 to about 1. For a column, 0.1 means that a tenth of the rows have moved \
    to other values. For a link, it is about the gap between two correlations.";

/// The columns of both tables.
struct Compared<'c> {
    pictures: Pictures<'c>,
    /// The place of the column that tells the tables apart.
    tables: usize,
}

pub(super) fn html(diff: &Diff<'_>, title: &str, command: &str, spelling: Spelling) -> String {
    let (findings, compared) = (&diff.findings, Compared::new(diff));
    let (mut views, mut bars, mut shown, mut rows) =
        (Views::default(), Vec::new(), Vec::new(), Vec::new());
    for found in Found::all(findings) {
        let (view, key) =
            (compared.view(found, diff.links[found.row]), Key::new("change", &[found.row]));
        let size = found.number("difference").unwrap_or_default();
        let names = [found.text("x"), found.text("y")].into_iter().flatten();
        bars.push(Bar {
            name: Vec::from_iter(names).join(" and "),
            detail: kind(found).to_owned(),
            value: size,
            text: words::score(size),
            view: Some(key.clone()),
            ..Bar::default()
        });
        rows.push(vec![
            Cell::html("Column or pair", key.button(view.title.clone())),
            Cell::score("Size", Some(size)),
            Cell::probability("q-value", found.number("q_value")),
            Cell::html("What has changed", view.sentence.clone()),
        ]);
        shown.extend(view.drawing.is_some().then(|| key.clone()));
        views.add(key, view);
    }

    let mut sections = vec![summary(diff, bars, &shown, &mut views)];
    if !rows.is_empty() {
        let body = html!(
            "<p>Only changes beyond chance are listed. Their q-value is under 0.05, so expect at most one in twenty to be chance.{}</p>{}",
            (rows.len() > DRAWN).then(|| html!(" The largest {} have a picture.", DRAWN)),
            list("Changes", 2 * RANKED, rows)
        );
        sections.push(Section {
            id: "changes",
            label: "All changes",
            title: html!("All changes"),
            body,
        });
    }
    sections.push(reading(diff, command, spelling));
    let subtitle = compared.pictures.sizes(compared.tables);
    let document = Document {
        subtitle: subtitle.unwrap_or_default(),
        warnings: Html::default(),
        sections,
        views,
    };
    document.html(title, &compared.pictures, Privacy::Counts, None)
}

fn summary(diff: &Diff<'_>, mut bars: Vec<Bar>, shown: &[Key], views: &mut Views) -> Section {
    let (mut title, mut facts) = (html!("The tables are alike"), Vec::new());
    if let Some(largest) = Found::all(&diff.findings).next() {
        let place = match largest.text("y") {
            Some(_) => html!("the link of {}", words::both(largest)),
            None => words::named(largest, "x"),
        };
        title = html!("The tables differ, most of all in {}", place);
        facts = views.sentences(&Vec::from_iter(bars.iter().filter_map(|bar| bar.view.clone())));
    }
    if let Some(verdict) = diff.findings.verdict() {
        let comparisons = counted(verdict.comparisons, "comparison", "comparisons");
        facts.push(html!(
            "Of {} of columns, gaps and links, <b>{}</b> found a change.",
            comparisons,
            verdict.changes
        ));
        facts.extend(
            (verdict.untested > 0).then(|| html!("{} more could not be made.", verdict.untested)),
        );
        let side = if verdict.has_failed() { "above" } else { "within" };
        facts.extend(verdict.fail_above.map(|limit| {
            html!("The largest change is <b>{}</b> the limit of {}.", side, limit.to_string())
        }));
    }
    let heading = if bars.len() > RANKED {
        html!("The {} largest changes", RANKED)
    } else {
        html!("The changes")
    };
    bars.truncate(RANKED);
    let chart = (!bars.is_empty()).then(|| {
        views.chart("changes", heading, ranking(bars, "Size of the change".to_owned(), SIZE))
    });
    let body = html!(
        "{}{}",
        beside(chart, [panel("In short", facts)]),
        views.cards(shown.iter().take(CARDS))
    );
    Section { id: "findings", label: "Main findings", title, body }
}

fn reading(diff: &Diff<'_>, command: &str, spelling: Spelling) -> Section {
    let mut notes = Vec::new();
    for remark in &diff.findings.remarks {
        match remark {
            Remark::SetAside(_)
            | Remark::Encoding(_)
            | Remark::Rows(_)
            | Remark::ClockNotCompared(_)
            | Remark::UnequalWeights(_) => {
                notes.push(html!("Note: {}.", with_names(&remark.describe(spelling))));
            }
            Remark::Unreadable(_) => {
                notes.push(html!("A column could not be read; depmeter columns says why."))
            }
            _ => {}
        }
    }
    notes.extend(about_privacy(Privacy::Counts));
    // A command that gives the order of some categories names them all.
    let body =
        html!("{}{}", bullets(notes), to_repeat(command).filter(|_| !command.contains("--order")));
    Section { id: "reading", label: "About", title: html!("How the tables were read"), body }
}

/// What has changed, in a few words.
fn kind(found: Found<'_>) -> &'static str {
    match found.text("change") {
        Some("absent") => "is in one table only",
        Some("retyped") => "holds another kind of values",
        Some("constant") => "has only one value in one table",
        Some("relabelled") => "has other labels",
        Some("gaps") => "has another share of gaps",
        Some("link") => "go together in another way",
        _ => "has other values",
    }
}

/// `links` has the pair in the old table and in the new.
fn about_link(found: Found<'_>, links: [Option<Report>; 2]) -> Html {
    let [old, new] = links.map(|link| match link {
        Some(Report { score, detail, .. }) => {
            let shape = detail.shape.filter(|_| score >= LEAST_SHAPED);
            html!(
                "<b>{}</b>{}",
                words::score(score),
                shape.map(|shape| format!(" ({})", words::shape(&shape.to_string())))
            )
        }
        None => html!("nothing"),
    });
    html!(
        "On a scale from 0 for no link to 1 for a perfect one, {} now score {}, and scored {}.",
        words::both(found),
        new,
        old
    )
}

/// The gaps of each column have a place after that of the column that tells the `tables` apart.
fn place_of_gaps(tables: usize, column: usize) -> usize {
    tables + 1 + column
}

impl<'c> Compared<'c> {
    fn new(diff: &Diff<'c>) -> Self {
        let tables = diff.findings.names.len();
        let mut columns = BTreeMap::from_iter(diff.tables().map(|series| (tables, series.clone())));
        for found in Found::all(&diff.findings).take(DRAWN) {
            for &place in found.columns("x").iter().chain(found.columns("y")) {
                match found.text("change") {
                    Some("gaps") => columns.extend(diff.gaps(place).map(|gaps| {
                        (
                            place_of_gaps(tables, place),
                            labelled_gaps(gaps, &diff.findings.names[place]),
                        )
                    })),
                    _ => columns.extend(diff.values(place).map(|values| (place, values.clone()))),
                }
            }
        }
        Self { pictures: Pictures::new(Vec::from_iter(columns), None, Privacy::Counts), tables }
    }

    fn view(&self, found: Found<'_>, links: [Option<Report>; 2]) -> View {
        let (x, title) = (found.columns("x")[0], name(found.text("x").unwrap_or_default()));
        let plain =
            View { sentence: html!("{} {}.", title, kind(found)), title, ..View::default() };
        let is_drawn = found.row < DRAWN;
        match (found.text("change"), found.columns("y")) {
            (_, &[y]) => View {
                title: words::both(found),
                sentence: about_link(found, links),
                drawing: is_drawn
                    .then(|| self.pictures.split(self.pictures.oriented([x, y]), self.tables))
                    .flatten(),
                ..plain
            },
            (Some("absent"), _) => {
                View { sentence: html!("{} is {}.", plain.title, found.text("note")), ..plain }
            }
            (change, _) => {
                let place = if change == Some("gaps") { place_of_gaps(self.tables, x) } else { x };
                let picture = if is_drawn {
                    self.pictures.distributions(place, self.tables)
                } else {
                    Picture::default()
                };
                View {
                    sentence: picture.sentence.unwrap_or(plain.sentence),
                    drawing: picture.drawing,
                    ..plain
                }
            }
        }
    }
}
