//! Links that differ between the segments of the rows.

use rayon::prelude::*;
use serde_json::Value;

use super::{CARDS, FEW, Page};
use crate::findings::RATE;
use crate::page::answers::Segments;
use crate::page::document::Section;
use crate::page::found::Found;
use crate::page::html::{Html, html, listed_up_to, name};
use crate::page::list::{Cell, list};
use crate::page::pictures::{MAX_COURSES, Style};
use crate::page::views::{Key, View};
use crate::page::words::{self, both, counted};

/// Up to this many segments are all named, and each has a colour.
const FEW_SEGMENTS: usize = 4;

/// More grey lines would show no more.
const MAX_MUTED: usize = 24;

/// A longer list would make the page slow to open.
const MAX_ROWS: usize = 4000;

/// One pair in all segments.
struct Compared<'c> {
    first: Found<'c>,
    /// Its rows for the segments that may be named.
    segments: Vec<Found<'c>>,
    /// Where there are many segments, those that are unlike the others.
    apart: Vec<String>,
}

fn differs(found: Found<'_>) -> bool {
    found.number("difference_q").is_some_and(|q_value| q_value <= RATE)
}

fn segment(found: Found<'_>) -> &str {
    found.text("segment").unwrap_or_default()
}

impl Page<'_> {
    pub(super) fn segments(&mut self) -> Option<Section> {
        let segments = self.answers.segments.as_ref()?;
        let all = Vec::from_iter(Found::all(
            self.answered(&segments.pairs, "Differences between the segments")?,
        ));
        let mut compared = Vec::from_iter(all.chunk_by(|a, b| a.ends() == b.ends()));
        let tested =
            compared.iter().filter(|rows| rows[0].number("difference_q").is_some()).count();
        let differing = compared.iter().filter(|rows| differs(rows[0])).count();
        let room = MAX_ROWS / compared.first().map_or(1, |rows| rows.len());
        let cut = (compared.len() > room)
            .then(|| html!(" The list has the {} pairs that differ most.", room));
        compared.truncate(room);
        let pairs: Vec<Compared<'_>> =
            compared.par_iter().map(|rows| self.compared(rows, segments)).collect();
        let by = name(self.answers.name(segments.by));
        let views: Vec<View> =
            pairs.par_iter().map(|pair| self.of_segments(pair, segments.by)).collect();

        let (mut rows, mut shown) = (Vec::new(), Vec::new());
        for (pair, view) in pairs.iter().zip(views) {
            let key = self.views.add(Key::new("segments", &pair.first.ends()), view);
            rows.extend(pair.segments.iter().map(|&found| self.row_of_segment(found, pair, &key)));
            if differs(pair.first) && shown.is_empty() {
                self.headlines.push(html!(
                    "The link of {} {}.",
                    key.button(both(pair.first)),
                    pair.claim(&by)
                ));
            }
            shown.extend(differs(pair.first).then_some(key));
        }
        let intro = match (counted(tested, "pair", "pairs"), differing) {
            _ if tested == 0 => html!("No pair could be compared between the segments."),
            (tested, 0) => html!("No link was found to differ by {}, among {}.", by, tested),
            (tested, count) => html!(
                "Of {} that could be compared, <b>{}</b> {} by {}. The difference says \
                 how far the links of two segments typically lie apart, on the scale of a score.",
                tested,
                count,
                if count == 1 { "differs" } else { "differ" },
                by
            ),
        };
        let body = html!(
            "<p>{}{}</p>{}{}",
            intro,
            cut,
            self.views.cards(shown.iter().take(CARDS)),
            list("Segments", 2 * FEW, rows)
        );
        Some(Section {
            id: "segments",
            label: "Segments",
            title: html!("What differs by {}", by),
            body,
        })
    }

    fn compared<'c>(&self, rows: &[Found<'c>], all: &Segments<'_>) -> Compared<'c> {
        let (first, is_named) = (rows[0], |label: &str| self.pictures.names(all.by, label));
        let mut segments =
            Vec::from_iter(rows.iter().copied().filter(|&found| is_named(segment(found))));
        let mut apart = Vec::new();
        if differs(first) && segments.len() > 2 {
            apart = all.study.segments_apart(first.ends()).unwrap_or_default();
            apart.retain(|label| is_named(label));
        }
        // If most differ, no rest is left from which they could stand apart.
        if 2 * apart.len() > segments.len() {
            apart.clear();
        }
        segments.sort_by_key(|&found| {
            apart.iter().position(|label| label == segment(found)).unwrap_or(usize::MAX)
        });
        Compared { first, segments, apart }
    }

    fn of_segments(&self, pair: &Compared<'_>, by: usize) -> View {
        let (title, named) = (name(self.answers.name(by)), pair.named());
        let of_segment = |&found: &Found<'_>| {
            Some(html!(
                "{} for {} ({})",
                words::score(found.number("score")?),
                name(segment(found)),
                verdict(found)
            ))
        };
        let mut sentence = html!("The link {}.", pair.claim(&title));
        let scores = Vec::from_iter(named.iter().filter_map(of_segment));
        if !scores.is_empty() {
            sentence += html!(" It scores {}.", listed_up_to(scores, MAX_COURSES));
        }
        let is_named = |found: &&Found<'_>| named.iter().any(|own| own.row == found.row);
        let others = Vec::from_iter(pair.segments.iter().filter(|found| !is_named(found)));
        let mut scores = Vec::from_iter(others.iter().filter_map(|found| found.number("score")));
        scores.sort_by(f64::total_cmp);
        if let Some((&low, &high)) = scores.first().zip(scores.last()) {
            let shape = Some(verdict(*others[0]))
                .filter(|&shape| others.iter().all(|&&own| verdict(own) == shape));
            let [low, high] = [low, high].map(words::score);
            let shape = shape.map(|shape| format!(" ({shape})"));
            sentence +=
                html!(" In the other {} it scores {} to {}{}.", others.len(), low, high, shape);
        }
        let q_value = pair.first.number("difference_q").map(words::probability);
        View {
            title: html!("{}, by {}", both(pair.first), title),
            sentence,
            details: q_value
                .map(|q_value| html!("The difference has the q-value {}.", q_value))
                .unwrap_or_default(),
            drawing: self.overlaid(pair, &named, by),
        }
    }

    /// A coloured line for each of the `named` segments, and a grey one for each other.
    fn overlaid(&self, pair: &Compared<'_>, named: &[Found<'_>], by: usize) -> Option<Value> {
        let groups = self.pictures.column(by)?.bins.each();
        let chart = self.pictures.chart_to_split(self.oriented(pair.first.ends()), groups.len())?;
        let mut courses = self.pictures.courses(&chart, by, &groups);
        for (course, label) in courses.iter_mut().zip(&groups.labels) {
            if !named.iter().take(MAX_COURSES).any(|&found| segment(found) == label) {
                course.style = Style::Muted;
            }
        }
        courses.sort_by_key(|course| course.style == Style::Muted);
        courses.truncate(MAX_COURSES + MAX_MUTED);
        Some(chart.overlay(self.pictures.name(by), &courses))
    }

    fn row_of_segment(&self, found: Found<'_>, pair: &Compared<'_>, key: &Key) -> Vec<Cell> {
        let is_apart = pair.apart.iter().any(|label| label == segment(found));
        let notes = Vec::from_iter(
            is_apart.then_some("unlike the others").into_iter().chain(found.text("note")),
        );
        vec![
            Cell::html("Pair", key.button(both(found))),
            Cell::html("Segment", name(segment(found))),
            Cell::score("Score", found.number("score")),
            Cell::size("Rows", found.number("n"), self.privacy),
            Cell::text("Shape", Some(verdict(found))),
            Cell::score("Difference", found.number("difference")),
            Cell::probability("Its q-value", found.number("difference_q")),
            Cell::text("Note", Some(&notes.join("; "))),
        ]
    }
}

impl<'c> Compared<'c> {
    /// What was found of the link, as the end of a sentence about it.
    fn claim(&self, by: &Html) -> Html {
        let apart = listed_up_to(self.apart.iter().map(|label| name(label)).collect(), MAX_COURSES);
        match self.first.number("difference_q") {
            None => html!("could not be compared by {}", by),
            Some(_) if !differs(self.first) => html!("was not found to differ by {}", by),
            Some(_) if apart.is_empty() => html!("differs by {}", by),
            Some(_) => html!("is different where {} is {}", by, apart),
        }
    }

    /// The segments that the sentence names and the picture colours: all of a few, or those that stand apart, or else
    /// the two whose links are least alike.
    fn named(&self) -> Vec<Found<'c>> {
        if self.segments.len() <= FEW_SEGMENTS {
            return self.segments.clone();
        }
        if !self.apart.is_empty() {
            return self.segments[..self.apart.len()].to_vec();
        }
        let signed = |found: &Found<'_>| {
            let sign = if found.text("shape") == Some("falling") { -1.0 } else { 1.0 };
            sign * found.number("score").unwrap_or(0.0)
        };
        let mut all = self.segments.clone();
        all.sort_by(|a, b| signed(b).total_cmp(&signed(a)));
        vec![all[0], all[all.len() - 1]]
    }
}

/// The shape of a link in one segment, or else why it is no discovery.
fn verdict(found: Found<'_>) -> &'static str {
    match (found.number("q_value"), found.text("shape")) {
        (None, _) => "not tested",
        (_, Some(shape)) if found.is_discovery() => words::shape(shape),
        _ => "may be chance",
    }
}
