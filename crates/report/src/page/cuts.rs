//! What was asked of only a part of the table.

use depmeter::{Error, Study};

use crate::numbers::written;

/// Beside the ids of sections, these stand for the top of the page and for the summary of a target.
pub(super) const WHOLE_PAGE: &str = "whole page";
pub(super) const IN_SHORT: &str = "in short";

pub(super) struct Cut {
    /// The ids of the sections that it bears on.
    pub(super) sections: &'static [&'static str],
    pub(super) text: String,
}

pub(super) struct Cuts {
    /// Those of the whole table.
    rows: usize,
    pub(super) all: Vec<Cut>,
}

impl Cuts {
    pub(super) fn new(study: &Study<'_>) -> Self {
        Self { rows: study.rows(), all: Vec::new() }
    }

    pub(super) fn add(&mut self, sections: &'static [&'static str], text: String) {
        self.all.push(Cut { sections, text });
    }

    /// Takes a sample of at most about `most` rows, and says that some results rest on it.
    pub(super) fn sample<'a>(
        &mut self,
        study: &Study<'a>,
        most: usize,
        sections: &'static [&'static str],
        results: &str,
    ) -> Result<Study<'a>, Error> {
        let sample = study.of_rows(most)?;
        if sample.rows() < study.rows() {
            let [part, whole] = [sample.rows(), self.rows].map(|rows| written(rows as f64));
            self.add(
                sections,
                format!("{results} rest on a sample of {part} of the {whole} rows."),
            );
        }
        Ok(sample)
    }

    pub(super) fn of(&self, section: &str) -> impl Iterator<Item = &str> {
        self.all
            .iter()
            .filter(move |cut| cut.sections.contains(&section))
            .map(|cut| cut.text.as_str())
    }
}
