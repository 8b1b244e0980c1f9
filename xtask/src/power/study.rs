//! Power: the share of dependent samples that beat 95% of independent ones.

use std::ops::RangeInclusive;

use anyhow::Result;
use depmeter_patterns::{INDEPENDENT, MCDE_POWER, OTHER, Pattern, RDC_POWER};

use super::cache::Cache;
use crate::output::progress;
use crate::trial::{evidences, quantile, share_above};

pub(super) const TOP_LEVEL: usize = 30;

/// In the MCDE study one threshold serves every cell, so its error would not average out. It gets
/// this many times the samples of a cell.
const SHARED_NULL: usize = 20;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub(super) enum Paper {
    Rdc,
    Mcde,
    Other,
}

impl Paper {
    pub(super) fn name(self) -> &'static str {
        ["rdc", "mcde", "other"][self as usize]
    }

    pub(super) fn patterns(self) -> &'static [Pattern] {
        [&RDC_POWER[..], &MCDE_POWER, &OTHER][self as usize]
    }

    pub(super) fn rows(self) -> usize {
        if self == Self::Mcde { 1000 } else { 500 }
    }

    pub(super) fn levels(self) -> RangeInclusive<usize> {
        usize::from(self != Self::Mcde)..=TOP_LEVEL
    }
}

pub(super) struct Study {
    pub(super) paper: Paper,
    pub(super) dims: usize,
    /// Each with its samples a cell.
    pub(super) measures: Vec<(String, usize)>,
}

pub(super) struct Powers {
    pub(super) study: Study,
    /// By pattern, level and measure.
    pub(super) cells: Vec<Vec<Vec<f64>>>,
}

impl Study {
    pub(super) fn run(self, cache: &Cache, seed: u64) -> Result<Powers> {
        let (paper, dims, rows) = (self.paper, self.dims, self.paper.rows());
        let measures: Vec<(&str, usize)> =
            self.measures.iter().map(|(name, samples)| (name.as_str(), *samples)).collect();
        let label = format!("{} d={dims}", paper.name());
        let bar = progress(&label, paper.patterns().len() * paper.levels().count());
        let thresholds = |nulls: Vec<Vec<f64>>| {
            nulls.iter().map(|null| quantile(null, 0.95)).collect::<Vec<_>>()
        };
        let more: Vec<_> = measures
            .iter()
            .filter(|_| paper == Paper::Mcde)
            .map(|&(name, samples)| (name, SHARED_NULL * samples))
            .collect();
        let shared = cache.get(&format!("{seed} {label} threshold"), &more, |missing| {
            Ok(thresholds(evidences(missing, seed, &label, |seed| {
                Ok(INDEPENDENT.sample(rows, dims, 0.0, seed)?)
            })?))
        })?;

        let cell = |pattern: &Pattern, level: usize| {
            let name = format!("{label} {} {level}", pattern.name());
            let draw =
                |seed| Ok(pattern.sample(rows, dims, level as f64 / TOP_LEVEL as f64, seed)?);
            let powers = cache.get(&format!("{seed} {name}"), &measures, |missing| {
                let limits = if paper == Paper::Mcde {
                    measures
                        .iter()
                        .zip(&shared)
                        .filter(|(measure, _)| missing.contains(measure))
                        .map(|(_, &limit)| limit)
                        .collect()
                } else {
                    // The same y, with an x from another sample.
                    thresholds(evidences(missing, seed, &name, |seed| {
                        let mut table = draw(seed)?;
                        table.column_mut(0).assign(&draw(!seed)?.column(0));
                        Ok(table)
                    })?)
                };
                Ok(evidences(missing, seed, &name, draw)?
                    .iter()
                    .zip(limits)
                    .map(|(found, limit)| share_above(found, limit))
                    .collect())
            });
            bar.inc(1);
            powers
        };
        let cells = paper
            .patterns()
            .iter()
            .map(|pattern| paper.levels().map(|level| cell(pattern, level)).collect())
            .collect::<Result<_>>()?;
        Ok(Powers { study: self, cells })
    }
}
