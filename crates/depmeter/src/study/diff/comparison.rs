//! The tests of the stacked tables: of each column, of its gaps, and of each pair.

use depmeter_analysis::{Difference, test_shift};
use depmeter_measure::{Query, Report, Significance, Tester};
use depmeter_sample::{Error, Frame, Series};
use itertools::Itertools;
use rayon::prelude::*;

use super::Change;
use super::distribution::Distributions;
use super::stack::Role;
use crate::erased::ardc;
use crate::study::segments::check_pair_count;
use crate::{Remark, Study};

/// What a test compares, as columns of the study's frame.
#[derive(Clone, Copy)]
enum Subject {
    Column(usize),
    Link([usize; 2]),
}

pub(super) struct Tested {
    subject: Subject,
    pub(super) p_value: f64,
    /// That of a link. A column is sized only if it has changed.
    size: f64,
}

/// The study of the stacked tables.
pub(super) struct Comparison<'c> {
    study: Study<'c>,
    /// Its columns, and last the one that is 1 in the new rows.
    frame: Frame<'c>,
    /// That of each of its columns.
    roles: Vec<Role>,
    /// The clock, and any times that have only moved on.
    clocks: Vec<usize>,
}

impl<'c> Comparison<'c> {
    pub(super) fn new(
        mut study: Study<'c>,
        old_rows: usize,
        roles: &[Role],
    ) -> Result<Self, Error> {
        let order = study.related.order.as_deref();
        let is_new = |row: usize| order.map_or(row, |order| order[row] as usize) >= old_rows;
        let parts =
            Series::categories("table", (0..study.rows()).map(|row| Some(is_new(row).into())))?;
        let parts = parts.with_labels(vec!["old".to_owned(), "new".to_owned()]);
        let frame = shift_frame(&study, &parts)?;
        let roles = Vec::from_iter(study.places.iter().map(|&place| roles[place]));
        let has_moved_on = |&column: &usize| {
            let series = &study.series[column];
            study.related.clock.contains(&study.places[column])
                || series.is_time() && Distributions::new(series, &parts).is_later()
        };
        let clocks = (0..roles.len()).filter(has_moved_on).collect();
        study.by = Some(parts);
        Ok(Self { study, frame, roles, clocks })
    }

    pub(super) fn tables(&self) -> Option<&Series<'c>> {
        self.study.by.as_ref()
    }

    pub(super) fn series(&self, role: Role) -> Option<&Series<'c>> {
        Some(&self.study.series[self.roles.iter().position(|&own| own == role)?])
    }

    pub(super) fn remark_on_clock(&self) -> Option<Remark> {
        let names = self.clocks.iter().map(|&clock| self.study.series[clock].name().to_owned());
        (!self.clocks.is_empty()).then(|| Remark::ClockNotCompared(names.collect()))
    }

    /// Those of each column and of each pair, where there is one.
    pub(super) fn tests(&self) -> Result<Vec<Option<Tested>>, Error> {
        let parts = self.roles.len();
        let columns = Vec::from_iter((0..parts).filter(|column| !self.clocks.contains(column)));
        let linked =
            columns.iter().filter(|&&column| matches!(self.roles[column], Role::Values(_)));
        check_pair_count(linked.clone().count() as u64, false)?;
        let pairs = Vec::from_iter(linked.tuple_combinations().map(|(&x, &y)| [x, y]));

        let of_column = |&column: &usize| {
            let p_value = Error::split(test_shift(ardc(), &self.frame, column, parts))?.ok();
            Ok(p_value.map(|p_value| Tested {
                subject: Subject::Column(column),
                p_value,
                size: 0.0,
            }))
        };
        let mut all = columns.par_iter().map(of_column).collect::<Result<Vec<_>, Error>>()?;
        if !pairs.is_empty() {
            for (&pair, difference) in pairs.iter().zip(self.study.differences(&pairs)?) {
                all.push(difference.ok().map(|Difference { size, p_value, .. }| Tested {
                    subject: Subject::Link(pair),
                    // A change that has no size is none.
                    p_value: if size > 0.0 { p_value } else { 1.0 },
                    size,
                }));
            }
        }
        Ok(all)
    }

    pub(super) fn described(&self, discoveries: &[Tested]) -> Result<Vec<Change>, Error> {
        let mut frames = Vec::new();
        for (_, part) in self.study.segments()? {
            frames.push(part.frame_of_any_width()?.unrelated());
        }
        let testers = frames.iter().map(|frame| Tester::new(ardc(), frame, Significance::Skip));
        let testers = testers.collect::<Result<Vec<_>, _>>()?;
        let describe = |&Tested { subject, p_value, size }: &Tested| match subject {
            Subject::Column(column) => {
                let all = self.frame.series();
                let both = Distributions::new(&all[column], &all[self.roles.len()]);
                both.change(self.roles[column], p_value)
            }
            Subject::Link(pair) => {
                let [x, y] = pair.map(|column| self.roles[column].place());
                let links = [0, 1].map(|part| testers[part].answer(Query::Among(&pair)).ok());
                let [before, now] = links.map(link_in_words);
                let note = format!("score {now}, was {before}");
                Change { x, y: Some(y), kind: "link", size, p_value, note, links }
            }
        };
        Ok(discoveries.par_iter().map(describe).collect())
    }
}

/// The columns of a study, and last the parts. Those may follow the times or the units as any column does, so these count
/// even where they change the test of no pair.
fn shift_frame<'s>(study: &Study<'s>, parts: &Series<'static>) -> Result<Frame<'s>, Error> {
    let mut related = study.related.clone();
    if related.structure.are_independent() {
        related.structure = related.layout.clone();
        related = related.followed_by_all();
    }
    let follows = |(series, &place): (&Series<'s>, &usize)| {
        series.clone().with_autocorrelation(related.autocorrelations[place])
    };
    let columns = study.series.iter().zip(&study.places).map(follows);
    Frame::new(columns.chain([parts.clone()]))?.structured(related.structure)
}

/// Such as "0.85 (u)".
fn link_in_words(report: Option<Report>) -> String {
    let Some(report) = report else { return "undefined".to_owned() };
    let shape = report.detail.shape.map(|shape| format!(" ({shape})"));
    format!("{:.2}{}", report.score, shape.unwrap_or_default())
}
