//! Which series comes before which.

use depmeter::Timeline;
use rayon::prelude::*;

use super::pair::{sentence_of, trend};
use super::{CARDS, FEW, Page};
use crate::page::document::Section;
use crate::page::html::{html, name};
use crate::page::leads::Lead;
use crate::page::list::{Cell, list};
use crate::page::views::{Key, View};
use crate::page::words;

/// A lead gets a card from this score. Below it, the picture would show nothing.
const VISIBLE: f64 = 0.15;

pub(super) fn key(lead: &Lead) -> Key {
    Key::new("lead", &[lead.places[0], lead.places[1], lead.lag])
}

impl Page<'_> {
    pub(super) fn leads(&mut self) -> Option<Section> {
        let answers = self.answers;
        let leads = self.answered(answers.leads.as_ref()?, "Leads")?;
        if leads.all.is_empty() {
            return self
                .nothing(html!("No series was found to lead another by up to {}.", leads.reach));
        }
        let timeline = leads.timeline().ok()?;
        let views: Vec<View> =
            leads.all.par_iter().map(|lead| self.of_lead(lead, &timeline)).collect();
        let (mut rows, mut shown) = (Vec::new(), Vec::new());
        for (lead, view) in leads.all.iter().zip(views) {
            let button = key(lead).button(view.title.clone());
            let key = self.views.add(key(lead), view);
            if lead.score >= VISIBLE && shown.len() < CARDS {
                shown.push(key);
            }
            rows.push(vec![
                Cell::html("Lead", button),
                Cell::score("Score", Some(lead.score)),
                Cell::text(
                    "Link",
                    Some(if lead.is_direct { "direct" } else { "not in the graph" }),
                ),
            ]);
        }
        let body = html!(
            "<p>A change in the first series shows in the second some time later. Each picture and each score is of the \
             two, shifted by that time. Delays of up to {} were tried.</p>{}{}",
            leads.reach,
            self.views.cards(&shown),
            list("Leads", FEW, rows)
        );
        Some(Section { id: "lags", label: "Leads", title: html!("Which series leads"), body })
    }

    fn of_lead(&self, lead: &Lead, timeline: &Timeline<'_>) -> View {
        let shifted = timeline.shifted(lead.places, lead.lag).into_iter().flatten();
        let mut pictures = self.pictures.of_other_rows(lead.places.into_iter().zip(shifted));
        pictures.qualify(lead.places[0], &format!("{} earlier", lead.delay));
        let shape = lead.shape.as_deref();
        let mut picture = pictures.pair(lead.places, trend(shape, lead.score.powi(2)));
        if let Some(drawing) = &mut picture.drawing {
            drawing["axes"] = pictures.axes();
        }
        let [x, y] = lead.places.map(|place| name(self.answers.name(place)));
        let role = match lead.is_direct {
            true => "No other series was found to explain that.",
            false => {
                "The graph has no arrow for it, since other series or other delays tell as much."
            }
        };
        View {
            title: words::lead(self.answers, lead),
            sentence: sentence_of(&picture, shape),
            details: html!(
                "{} and the {} of {} before score <b>{}</b>. {}",
                y,
                x,
                lead.delay,
                words::score(lead.score),
                role
            ),
            drawing: picture.drawing,
        }
    }
}
