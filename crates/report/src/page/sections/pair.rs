//! The view of each listed pair.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::Page;
use crate::page::found::Found;
use crate::page::html::{Html, html};
use crate::page::pictures::{Picture, Trend};
use crate::page::views::{Key, View};
use crate::page::words;

/// A curve that explains this share of a column is too tight to be taken for clusters.
const TIGHT_CURVE: f64 = 0.75;

/// What a picture may draw through a link of this shape, which explains this share of one of its columns.
pub(super) fn trend(shape: Option<&str>, share: f64) -> Trend {
    match shape {
        None | Some("pattern" | "spread") => Trend::None,
        Some("u" | "wave") if share < TIGHT_CURVE => Trend::CurveOrClusters,
        Some(_) => Trend::Curve,
    }
}

/// The shape of a link in words, as its picture shows it.
fn shape_of(picture: &Picture, shape: Option<&str>) -> Option<&'static str> {
    if picture.has_clusters { Some("separate clusters") } else { shape.map(words::shape) }
}

/// What the picture of a link shows.
pub(super) fn sentence_of(picture: &Picture, shape: Option<&str>) -> Html {
    let of_shape = || shape_of(picture, shape).map(|shape| html!("The shape: {}.", shape));
    picture.sentence.clone().or_else(of_shape).unwrap_or_default()
}

struct PairView {
    pair: [usize; 2],
    view: View,
    shape: Option<&'static str>,
}

impl Page<'_> {
    pub(super) fn add_pair_views(&mut self) {
        let answers = self.answers;
        let listed = answers.lists().into_iter().flatten().flat_map(Found::all);
        let pairs = BTreeSet::from_iter(listed.map(Found::ends));
        let all: Vec<_> =
            pairs.par_iter().filter_map(|&pair| Some(self.of_pair(answers.pair(pair)?))).collect();
        for PairView { pair, view, shape } in all {
            self.views.add(Key::pair(pair), view);
            self.shapes.extend(shape.map(|shape| (pair, shape)));
        }
    }

    /// The two columns of a pair as x and y. A curve with bends shows only along the column that predicts the other, and
    /// else that is x where their kinds leave a choice.
    pub(super) fn oriented(&self, [a, b]: [usize; 2]) -> [usize; 2] {
        let found = self.answers.pair([a, b]);
        let predictor = found.and_then(|found| Some(found.columns(words::predictor(found)?)[0]));
        let places = if predictor == Some(b) { [b, a] } else { [a, b] };
        let has_bends =
            found.is_some_and(|found| matches!(found.text("shape"), Some("u" | "wave")));
        let has_target =
            self.answers.target.as_ref().is_some_and(|target| places.contains(&target.place));
        if predictor.is_some() && has_bends && !has_target {
            places
        } else {
            self.pictures.oriented(places)
        }
    }

    /// The shape of a discovery, or else why the pair is none.
    pub(super) fn verdict(&self, found: Found<'_>) -> Option<&str> {
        match found.number("q_value") {
            None => Some("not tested"),
            Some(_) if found.is_discovery() => self.shapes.get(&found.ends()).copied(),
            Some(_) => Some("may be chance"),
        }
    }

    fn of_pair(&self, found: Found<'_>) -> PairView {
        let (answers, pair) = (self.answers, found.ends());
        let shape = found.text("shape").filter(|_| found.is_discovery());
        let shares =
            ["x_predicts_y", "y_predicts_x"].map(|field| found.number(field).unwrap_or(0.0));
        let picture =
            self.pictures.pair(self.oriented(pair), trend(shape, shares[0].max(shares[1])));

        let mut details = words::about_pair(answers, found);
        let links = answers.links(pair);
        let is_direct = links.iter().any(|link| link.is_direct());
        for link in links
            .into_iter()
            .filter(|&link| link.is_direct() == is_direct && answers.lead(link).is_none())
        {
            details += words::about_link(link);
        }
        for lead in
            answers.leads().filter(|lead| pair.iter().all(|place| lead.places.contains(place)))
        {
            details += html!("{}. ", super::leads::key(lead).button(words::lead(answers, lead)));
        }
        PairView {
            pair,
            shape: shape_of(&picture, shape),
            view: View {
                title: words::both(found),
                sentence: sentence_of(&picture, shape),
                details,
                drawing: picture.drawing,
            },
        }
    }
}
