//! The false positives of one measure on one kind of independent data.

use anyhow::Result;
use depmeter::{
    Column, Error, Frame, Measure, Null, Permutations, Query, Series, Significance, Takes, Tester,
};
use depmeter_measure::Random;
use rayon::prelude::*;

use super::{Form, LEVELS};
use crate::trial::seed_of;

pub(super) struct Cell<'m> {
    pub(super) measure: &'m Measure,
    pub(super) form: Form,
    pub(super) kinds: [usize; 2],
    pub(super) rows: usize,
}

#[derive(Default)]
pub(super) struct Rates {
    pub(super) samples: usize,
    pub(super) by_formula: usize,
    pub(super) rejected: [usize; LEVELS.len()],
}

impl Rates {
    pub(super) fn add(&mut self, other: &Self) {
        self.samples += other.samples;
        self.by_formula += other.by_formula;
        self.rejected.iter_mut().zip(other.rejected).for_each(|(own, more)| *own += more);
    }

    pub(super) fn rate(&self, level: usize) -> f64 {
        self.rejected[level] as f64 / self.samples as f64
    }

    /// The rate less a number of standard errors, on the root scale, where small counts are near
    /// normal.
    pub(super) fn lower(&self, level: usize, errors: f64) -> f64 {
        ((self.rejected[level] as f64).sqrt() - errors / 2.0).max(0.0).powi(2) / self.samples as f64
    }
}

impl Cell<'_> {
    /// Independent sides. The columns of one side depend on each other, as real ones do.
    fn draw(&self, seed: u64) -> Result<Frame<'static>, Error> {
        let mut random = Random::new(seed, "columns", 0);
        let Form { width, split, .. } = self.form;
        let mut before: Vec<f64> = Vec::new();
        let columns = (0..width).map(|index| {
            let is_linked = split.is_some_and(|split| index != 0 && index != split);
            before = (0..self.rows)
                .map(|row| {
                    if is_linked && random.uniform() < 0.3 { before[row] } else { random.uniform() }
                })
                .collect();
            let shaped = |shape: fn(f64) -> f64| {
                Column::floats("x", before.iter().map(|&u| shape(u)).collect::<Vec<_>>())
            };
            match self.kinds[split.map_or(index % 2, |split| usize::from(index >= split))] {
                0 => shaped(|u| u),
                1 => shaped(|u| (5.0 * u).floor()),
                2 => shaped(|u| f64::from(u > 0.98)),
                3 => shaped(|u| -(10.0 * (1.0 - u)).ln().min(0.0)),
                _ => Column::categories(
                    "x",
                    before.iter().map(|u| (30.0 * u) as u32).collect::<Vec<_>>(),
                ),
            }
        });
        Frame::new(columns.map(|column| column.map(Series::from)).collect::<Result<Vec<_>, _>>()?)
    }

    fn suits(&self) -> bool {
        match self.measure.about().takes {
            Takes::Columns => self.form.width == 2,
            Takes::Groups => self.form.split.is_some(),
            Takes::Set => self.form.split <= Some(1),
            _ => true,
        }
    }

    /// `None` if the measure does not take such columns, or the effort does not reach to ten tests.
    pub(super) fn rates(&self, effort: f64, seed: u64) -> Result<Option<Rates>> {
        let name = format!("{} {:?} {}", self.form.name, self.kinds, self.rows);
        if !self.suits() {
            return Ok(None);
        }
        let work = self.measure.work(self.rows, self.form.width);
        if 10.0 * work > 1e9 * effort {
            return Ok(None);
        }
        let all: Vec<usize> = (0..self.form.width).collect();
        let query = match self.form.split {
            Some(split) => Query::Between { x: &all[..split], y: &all[split..] },
            None => Query::Among(&all),
        };
        // The adaptive RDC permutes only a few small sets, which are always affordable.
        let can_permute = matches!(self.measure, Measure::Ardc(_)) || 2000.0 * work <= 1e9 * effort;
        let (mut rates, mut spent, mut drawn) = (Rates::default(), 0.0, 0);
        // Batches run until the estimated work, not the clock, passes the effort, so results
        // repeat.
        while spent < 1e9 * effort {
            let batch = (drawn / 4).max(8);
            let tests = (drawn..drawn + batch).into_par_iter().map(|index| {
                let seed = seed_of(seed, &name, index);
                let (frame, measure) = (self.draw(seed)?, self.measure.pair());
                let significance = match can_permute {
                    true => Significance::Automatic(Permutations::default().seed(seed)),
                    false => Significance::Formula,
                };
                let report = Tester::new(&measure, &frame, significance)?.answer(query).ok();
                let scores = report.as_ref().map_or(1, |report| {
                    if let Some(Null::Permutations(count)) = report.null { count } else { 1 }
                });
                Ok((
                    report,
                    scores as f64 * work + 30.0 * ((self.rows + 30) * self.form.width) as f64,
                ))
            });
            for (report, work) in tests.collect::<Result<Vec<_>, Error>>()? {
                spent += work;
                let Some((p_value, null)) =
                    report.and_then(|report| report.p_value.zip(report.null))
                else {
                    continue;
                };
                rates.samples += 1;
                rates.by_formula += usize::from(!matches!(null, Null::Permutations(_)));
                for (count, (level, _)) in rates.rejected.iter_mut().zip(LEVELS) {
                    *count += usize::from(p_value <= level);
                }
            }
            drawn += batch;
            if rates.samples == 0 && drawn * self.rows > 4000 {
                break;
            }
        }
        Ok((rates.samples > 0).then_some(rates))
    }
}
