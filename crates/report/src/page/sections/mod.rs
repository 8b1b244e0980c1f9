//! The parts of the page about one table, in their order.

mod drivers;
mod effects;
mod heat_map;
mod interactions;
mod leads;
mod links;
mod pair;
mod pairs;
mod picks;
mod reading;
mod segments;
mod summary;
mod target;

use std::collections::HashMap;

use depmeter::{Error, Remark, Scope, Spelling};

use super::answers::Answers;
use super::document::{Document, Section};
use super::html::{Html, html, with_names};
use super::pictures::Pictures;
use super::views::Views;
use super::words::counted;
use crate::privacy::Privacy;
pub(super) use reading::Reading;

/// The rows that a short list shows at first.
const FEW: usize = 10;

/// The cards of one row.
const CARDS: usize = 3;

pub(super) struct Page<'p> {
    answers: &'p Answers<'p>,
    pictures: &'p Pictures<'p>,
    privacy: Privacy,
    spelling: Spelling,
    views: Views,
    /// The shape of each pair that is a discovery, as its picture shows it.
    shapes: HashMap<[usize; 2], &'static str>,
    /// The first finding of each section that has any, for the summary.
    headlines: Vec<Html>,
    /// A sentence for each question that has found nothing, and so gets no section.
    blanks: Vec<Html>,
}

impl<'p> Page<'p> {
    pub(super) fn new(
        answers: &'p Answers<'p>,
        pictures: &'p Pictures<'p>,
        privacy: Privacy,
        spelling: Spelling,
    ) -> Self {
        let (views, shapes) = Default::default();
        let mut page = Self {
            answers,
            pictures,
            privacy,
            spelling,
            views,
            shapes,
            headlines: Vec::new(),
            blanks: Vec::new(),
        };
        page.add_pair_views();
        page
    }

    pub(super) fn document(mut self, scope: &Scope, reading: &Reading, command: &str) -> Document {
        let answers = self.answers;
        // The summary draws on the others, so it is made last.
        let details = [
            self.segments(),
            self.leads(),
            self.links(),
            self.interactions(),
            self.missed(),
            self.hidden(),
            self.heat_map(),
            Some(self.pairs()),
        ];
        let mut sections = Vec::new();
        if let Some(target) = &answers.target {
            sections.push(self.target(target));
            sections.push(self.picks(target));
        }
        sections.push(self.summary());
        sections.extend(details.into_iter().flatten());
        sections.push(self.reading(reading, command));
        for section in &mut sections {
            let cuts = Vec::from_iter(answers.cuts.of(section.id)).join(" ");
            if !cuts.is_empty() {
                section.body += html!("<p class=quiet>{}</p>", cuts);
            }
        }
        let count = answers.study.places().len();
        let studied = (count < reading.width())
            .then(|| html!(" {} studied.", counted(count, "column was", "columns were")));
        Document {
            subtitle: html!("{}.{}", answers.study.describe_input(), studied),
            warnings: html!("{}{}", self.leaks(), self.notices(scope)),
            sections,
            views: self.views,
        }
    }

    /// The answer to a question. If there is none, the page says why.
    fn answered<T>(&mut self, answer: &'p Result<T, Error>, question: &str) -> Option<&'p T> {
        if let Err(error) = answer {
            self.blanks.push(html!(
                "{} could not be sought: {}.",
                question,
                with_names(&error.to_string())
            ));
        }
        answer.as_ref().ok()
    }

    /// Stands for a section that has found nothing.
    fn nothing(&mut self, sentence: Html) -> Option<Section> {
        self.blanks.push(sentence);
        None
    }

    /// Some remarks as sentences.
    fn remarks<'r>(&self, all: impl IntoIterator<Item = &'r Remark>) -> Html {
        all.into_iter()
            .map(|remark| html!("{}. ", with_names(&remark.describe(self.spelling))))
            .collect()
    }
}
