//! The seasonal means of a series, for the cycles that its clock gives.

use depmeter_sample::{Cycle, Structure};
use depmeter_stattests::tails;

use crate::features::{FeatureRows, dense};
use crate::serial::WATCHED;

/// A cycle must go round so often. With less, a season cannot be told from a drift.
pub(crate) const LEAST_TURNS: f64 = 1.9;

/// A cycle that goes round c times has up to this many times c² phases. That is as fine as 8c² harmonics.
const PHASES: f64 = 16.0;

/// A long cycle is followed by no more phases than a year has days.
const MAX_PHASES: f64 = 366.0;

/// A series follows a cycle if its levels or its steps differ between the phases at this level.
const LEVEL: f64 = 0.01;

/// The cycles that one series follows.
#[derive(Clone, Debug, Default)]
pub(crate) struct Seasons(Vec<Season>);

#[derive(Clone, Debug)]
struct Season {
    cycle: Cycle,
    period: f64,
    /// That of each row.
    phases: Vec<u32>,
    count: usize,
}

impl Seasons {
    /// Those that the first features of a series show, each beyond the shorter ones.
    pub(crate) fn find(features: &FeatureRows, structure: &Structure) -> Self {
        let (Some(times), mut seasons) = (structure.times(), Vec::new()) else {
            return Self::default();
        };
        let (span, mut left) = (f64::from(times.iter().max().map_or(0, |last| last + 1)), None);
        for (cycle, period) in structure.calendar().periods() {
            let turns = span.min(times.len() as f64) / period;
            if turns < LEAST_TURNS {
                continue;
            }
            let count = period.floor().min(PHASES * turns * turns).min(MAX_PHASES);
            let phase = |&time: &u32| {
                // The margin keeps rounding from moving a time into the phase before.
                let turns = (f64::from(time) + 1e-4) / period;
                ((turns - f64::from(turns as u32)) * count) as u32
            };
            let phases: Vec<u32> = times.iter().map(phase).collect();
            let levels: &FeatureRows = left.as_ref().unwrap_or(features);
            let level = |row: usize, lane: usize| levels.rows[row][lane];
            let step =
                |row: usize, lane: usize| level(row, lane) - level(row.saturating_sub(1), lane);
            let (places, count) = dense(&phases);
            // A slow season hardly shows in the steps. Any slow series seems to have a fast one in its levels.
            let is_followed = |lane: usize| {
                cycle == Cycle::Year && differ(&places, count, |row| level(row, lane))
                    || differ(&places, count, |row| step(row, lane))
            };
            if (0..features.count.min(WATCHED)).any(is_followed) {
                left = Some(levels.within(&phases));
                seasons.push(Season { cycle, period, phases, count });
            }
        }
        Self(seasons)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn cycles(&self) -> Vec<Cycle> {
        self.0.iter().map(|season| season.cycle).collect()
    }

    /// Whether a cycle of `period` ticks is gone once these are.
    pub(crate) fn hold(&self, period: usize) -> bool {
        self.0.iter().any(|season| {
            season.count as f64 == season.period && season.count.is_multiple_of(period)
        })
    }

    /// The features less their seasonal means. They are no longer orthonormal.
    pub(crate) fn removed(&self, mut features: FeatureRows) -> FeatureRows {
        for season in &self.0 {
            features = features.within(&season.phases);
        }
        let Some(shortest) = self.0.first() else { return features };
        // The phases of a day are among those of a week.
        let means = self
            .0
            .iter()
            .filter(|season| season.cycle != Cycle::Day || !self.cycles().contains(&Cycle::Week));
        let absorbed =
            means.map(|season| season.count).sum::<usize>() as f64 / features.rows.len() as f64;
        FeatureRows { period: Some(shortest.period.round() as usize), absorbed, ..features }
    }
}

/// The analysis of variance of some centred values over `count` phases. `places` has the phase of each row.
fn differ(places: &[usize], count: usize, value: impl Fn(usize) -> f32) -> bool {
    let (mut sums, mut sizes, mut squares) = (vec![0.0; count], vec![0.0; count], 1e-30);
    for (row, &place) in places.iter().enumerate() {
        let value = f64::from(value(row));
        sums[place] += value;
        sizes[place] += 1.0;
        squares += value * value;
    }
    let between: f64 = sums.iter().zip(&sizes).map(|(sum, size)| sum * sum / size).sum();
    let freedom = (places.len() - count) as f64;
    count > 1 && tails::explained((between / squares).min(1.0), (count - 1) as f64, freedom) < LEVEL
}
