//! Links that change: with a third column, between segments, and with a lag.

use depmeter::{Findings, Remark};

use super::{FEW, Page, figures, remarks};
use crate::findings::RATE;
use crate::page::answers::Found;
use crate::page::html::{Html, html, listed, name};
use crate::page::list::{Cell, list};
use crate::page::words::{self, both, counted};

/// The split pictures that stand in the page, each as wide as it.
const SPLITS: usize = 2;

/// The most segments that a sentence names.
const NAMED_SEGMENTS: usize = 6;

/// A lead is a main finding if the two series score this beyond their own pasts.
const CLEAR_LEAD: f64 = 0.2;

impl Page<'_> {
    pub(super) fn interactions(&mut self, sets: &Findings) -> Html {
        let (mut rows, mut shown) = (Vec::new(), Html::default());
        let triples =
            Found::discoveries(sets).filter_map(|found| Some((found, sets.roles[found.row]?)));
        for (found, roles) in triples {
            let sentence = words::interaction(self.answers, roles);
            let key = self.views.add_split(roles, &html!("{}.", sentence));
            if rows.is_empty() {
                self.headlines.push(html!("{}.", key.button(sentence.clone())));
            }
            if rows.len() < SPLITS {
                shown += key.figure(html!("{}.", key.button(sentence.clone())));
            }
            rows.push(vec![
                Cell::html("Interaction", key.button(sentence)),
                Cell::score("Score", found.number("score")),
                Cell::probability("q-value", found.number("q_value")),
            ]);
        }
        let among = self
            .answers
            .target
            .as_ref()
            .map(|target| html!(" with {}", name(self.answers.name(target.place))));
        let intro = match Found::discoveries(sets).count() {
            0 => html!("No link{} was found to change with a third column.", among),
            count if count > rows.len() => html!(
                "These are the clearest {} of {} links{} that change with a third column.",
                rows.len(),
                count,
                among
            ),
            _ => html!("Each of these links{} changes with a third column.", among),
        };
        let remarks = remarks(sets, |remark| !matches!(remark, Remark::NoDiscovery(_)));
        html!("<p>{} {}</p>{}{}", intro, remarks, shown, list("Interactions", FEW, rows))
    }

    pub(super) fn segments(&mut self, compared: &Findings, by: usize) -> Html {
        let (all, title) = (Vec::from_iter(Found::all(compared)), name(self.answers.name(by)));
        let (mut rows, mut shown, mut differing, mut tested) = (Vec::new(), Html::default(), 0, 0);
        for pair in all.chunk_by(|a, b| a.ends() == b.ends()) {
            let is_named = |found: &Found<'_>| {
                self.views.pictures.names(by, found.text("segment").unwrap_or_default())
            };
            let (first, segments) =
                (pair[0], Vec::from_iter(pair.iter().copied().filter(is_named)));
            let differs = first.number("difference_q").is_some_and(|q_value| q_value <= RATE);
            let sentence = about_segments(first, &segments, &title, differs);
            let key = self.views.add_split([first.ends()[0], first.ends()[1], by], &sentence);
            if differs && differing < SPLITS {
                shown += key.figure(sentence);
            }
            if differs && differing == 0 {
                self.headlines.push(html!(
                    "The link of {} differs by {}.",
                    key.button(both(first)),
                    title
                ));
            }
            differing += usize::from(differs);
            tested += usize::from(first.number("difference_q").is_some());
            rows.extend(segments.into_iter().map(|found| {
                vec![
                    Cell::html("Pair", key.button(both(found))),
                    Cell::text("Segment", found.text("segment")),
                    Cell::score("Score", found.number("score")),
                    Cell::count("Rows", found.number("n")),
                    Cell::text("Shape", words::verdict(found)),
                    Cell::score("Difference", found.number("difference")),
                    Cell::probability("Its q-value", found.number("difference_q")),
                    Cell::text("Note", found.text("note")),
                ]
            }));
        }
        let intro = match (tested, differing) {
            (0, _) => html!("No pair could be compared between the segments."),
            (_, 0) => html!(
                "No link was found to differ by {}, among {}.",
                title,
                counted(tested, "pair", "pairs")
            ),
            _ => html!(
                "Of {} that could be compared, <b>{}</b> {} by {}. They come first.",
                counted(tested, "pair", "pairs"),
                differing,
                if differing == 1 { "differs" } else { "differ" },
                title
            ),
        };
        html!("<p>{}</p>{}{}", intro, shown, list("Segments", 2 * FEW, rows))
    }

    pub(super) fn leads(&mut self, lags: &Findings) -> Html {
        let (mut rows, mut shown) = (Vec::new(), Vec::new());
        for lead in self.answers.leads() {
            let key = self.views.add_lead(lead);
            let button = key.button(words::lead(lead));
            let profile = &lags.profiles[lead.row];
            let lag = lead.number("lag").unwrap_or_default() as usize;
            if rows.is_empty() && profile[profile.len() / 2 + lag] >= CLEAR_LEAD {
                self.headlines.push(html!("{}.", button));
            }
            shown.push(key.figure(html!("{}.", button)));
            rows.push(vec![
                Cell::html("Lead", button),
                Cell::count("Lag in steps", lead.number("lag")),
                Cell::score("Score", lead.number("score")),
                Cell::probability("q-value", lead.number("q_value")),
            ]);
        }
        if rows.is_empty() {
            return html!(
                "<p>No series was found to lead another by up to {}.</p>",
                words::reach(lags)
            );
        }
        html!(
            "<p>A change in the first series shows in the second after the delay that is given. The surest leads come first. Lags of \
             up to {} were tried.</p>{}{}",
            words::reach(lags),
            figures(shown.into_iter().take(3)),
            list("Leads", FEW, rows)
        )
    }
}

fn about_segments(first: Found<'_>, segments: &[Found<'_>], by: &Html, differs: bool) -> Html {
    let verdict = match first.number("difference_q").map(words::probability) {
        None => html!("could not be compared by {}", by),
        Some(q_value) if differs => html!("differs by {} (q-value {})", by, q_value),
        Some(q_value) => html!("was not found to differ by {} (q-value {})", by, q_value),
    };
    let of_segment = |&found: &Found<'_>| {
        let score = words::score(found.number("score")?);
        Some(html!("{} for {} ({})", score, name(found.text("segment")?), words::verdict(found)))
    };
    let scores = Some(listed(segments.iter().take(NAMED_SEGMENTS).filter_map(of_segment)))
        .filter(|scores| !scores.is_empty());
    html!(
        "The link of {} {}.{}",
        both(first),
        verdict,
        scores.map(|scores| html!(" It scores {}.", scores))
    )
}
