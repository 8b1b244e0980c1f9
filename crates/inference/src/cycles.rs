//! The cycles that a series follows: those of its clock, and any other that its rows show.

use std::f64::consts::TAU;
use std::sync::Arc;

use depmeter_regress::lanes::{FeatureRows, LANES, Lanes, lane_products, products};
use depmeter_regress::nuisance::Strata;
use depmeter_sample::{Cycle, Weights};
use depmeter_stattests::tails;

use crate::design::RowDesign;
use crate::period::{self, SEARCHED_STEPS};
use crate::timeline::Timeline;

/// A cycle must go round so often. With less, a season cannot be told from a drift.
const LEAST_TURNS: f64 = 1.9;

/// A cycle that goes round c times has up to this many times c² phases, each with at least two rows on average.
const PHASES: f64 = 16.0;
const MAX_PHASES: f64 = 366.0;

/// A series follows the waves or the phases of a cycle at this level. Once it follows the waves, the second level
/// is enough for the phases.
const LEVEL: f64 = 1e-3;
const FURTHER_LEVEL: f64 = 0.01;

/// Values are cut at this many times their mean size, so that a few jumps neither hide a cycle nor make one.
pub(crate) const CLIP: f32 = 3.0;

/// Periods that differ by no more than this share are the same.
const SAME_PERIOD: f64 = 0.002;

/// Beyond those of the clock: a day and a week under a clock that only counts, or the harmonics of a sharp cycle.
const FURTHER_PERIODS: usize = 6;

/// The terms of one period.
#[derive(Clone)]
pub(crate) struct Season {
    /// Absent for a period that the clock does not give.
    pub(crate) cycle: Option<Cycle>,
    /// In ticks.
    pub(crate) period: f64,
    /// The first four harmonics, orthonormal to the trend and to those of shorter periods.
    pub(crate) waves: Arc<FeatureRows>,
    /// The same with their part in the trend, which is large if they go round only a few times.
    pub(crate) whole_waves: Arc<FeatureRows>,
    /// For a shape that is sharper than those.
    phases: Option<Arc<Strata>>,
}

impl Season {
    /// Those of the clock that go round often enough, from the shortest on.
    pub(crate) fn of_calendar(design: &RowDesign) -> Vec<Self> {
        let mut all = Vec::new();
        for (cycle, period) in design.rows.calendar().periods() {
            all.extend(Self::new(design, Some(cycle), period, &all));
        }
        all
    }

    fn new(
        design: &RowDesign,
        cycle: Option<Cycle>,
        period: f64,
        shorter: &[Self],
    ) -> Option<Self> {
        let (timeline, rows) = (design.timeline.as_ref()?, design.count());
        let turns = f64::from(timeline.ticks.iter().max()? + 1) / period;
        if turns < LEAST_TURNS || rows < 3 * LANES {
            return None;
        }
        let count =
            period.min(PHASES * turns * turns).min(MAX_PHASES).min(rows as f64 / 2.0).floor();
        let shifts = design.rows.time.as_ref().and_then(|time| time.local_shifts.as_deref());
        let (mut waves, mut phases) = (Vec::with_capacity(rows), Vec::with_capacity(rows));
        for (row, &tick) in timeline.ticks.iter().enumerate() {
            let shift = shifts.filter(|_| cycle.is_some()).map_or(0, |shifts| shifts[row]);
            // The margin keeps rounding from moving a time into the phase before.
            let phase = ((f64::from(tick) + f64::from(shift) + 1e-4) / period).fract();
            phases.push((phase * count) as u32);
            waves.push(harmonics((TAU * phase) as f32, period));
        }
        let mut whole = FeatureRows { rows: waves, count: LANES };
        for season in shorter {
            whole.add_terms(-1.0, &season.whole_waves, whole.slopes(&season.waves));
        }
        let mut waves = whole.clone();
        waves.remove_terms(design.trend.as_ref()?);
        let mixture = waves.orthonormaliser(&Weights::equal(rows));
        let [waves, whole_waves] = [waves, whole].map(|own| Arc::new(own.mixed(&mixture)));
        let phases = Strata::of_codes(phases, &Weights::equal(rows));
        let phases = (phases.sizes.len() > waves.count + 1).then(|| Arc::new(phases));
        Some(Self { cycle, period, waves, whole_waves, phases })
    }

    /// The degrees of freedom that it takes.
    pub(crate) fn terms(&self) -> usize {
        self.phases.as_ref().map_or(self.waves.count, |phases| phases.sizes.len() - 1)
    }

    /// Takes it out of some features.
    pub(crate) fn remove(&self, features: &mut FeatureRows) {
        features.remove_terms(&self.waves);
        if let Some(phases) = &self.phases {
            features.remove_means(phases);
        }
    }

    /// Standard features whose rows are nearly independent, from white noise to a random walk: each row less the share
    /// of the one before it that they usually have in common (Cochrane and Orcutt, 1949). The first of a series is 0.
    fn steps(&self, features: &FeatureRows, timeline: &Timeline) -> FeatureRows {
        // A slow cycle would pass for memory, and be filtered away.
        let mut steps = features.clone();
        steps.remove_terms(&self.waves);
        let (rows, rest) = (&features.rows, &steps.rows);
        let (lagged, squares) = (lane_products(&rest[1..], rest), lane_products(rest, rest));
        let shares: Lanes = std::array::from_fn(|lane| lagged[lane] / squares[lane].max(1e-30));
        steps.rows.clear();
        for series in &timeline.series {
            let step = |pair: &[Lanes]| {
                std::array::from_fn(|lane| pair[1][lane] - shares[lane] * pair[0][lane])
            };
            steps.rows.push(Lanes::default());
            steps.rows.extend(rows[series.clone()].windows(2).map(step));
        }
        steps.clip(CLIP);
        steps.standardised(&Weights::equal(rows.len()))
    }

    /// As much of it as a column follows, by the F tests of its steps.
    fn followed(&self, features: &FeatureRows, timeline: &Timeline) -> Option<Self> {
        let steps = self.steps(features, timeline);
        let rows = steps.rows.len() as f64;
        let p_value = |share: f64, terms: usize| {
            tails::explained(
                share.clamp(0.0, 1.0),
                terms as f64,
                (rows - (self.terms() + LANES) as f64).max(1.0),
            )
        };
        let (sums, mut of_waves) = (products(&self.waves.rows, &steps.rows), [0.0; LANES]);
        for sums in sums {
            of_waves = std::array::from_fn(|lane| of_waves[lane] + (sums[lane] / rows).powi(2));
        }
        let has_waves = of_waves.iter().any(|&share| p_value(share, self.waves.count) < LEVEL);
        let phases = self.phases.clone().filter(|phases| {
            let (means, level) =
                (steps.means_in(phases), if has_waves { FURTHER_LEVEL } else { LEVEL });
            (0..steps.count).any(|lane| {
                let squares = means
                    .iter()
                    .zip(&phases.sizes)
                    .map(|(means, size)| f64::from(means[lane]).powi(2) * size);
                let further = (squares.sum::<f64>() / rows - of_waves[lane])
                    / (1.0 - of_waves[lane]).max(1e-9);
                p_value(further, self.terms() - self.waves.count) < level
            })
        });
        (has_waves || phases.is_some()).then(|| Self { phases, ..self.clone() })
    }

    /// Whether some values repeat exactly with each turn, as the hour and the month do.
    pub(crate) fn determines(&self, values: &[f32], timeline: &Timeline) -> bool {
        /// Standard values that are nearer than this are equal.
        const NEAR: f32 = 0.01;
        /// Months differ in length, and holidays shift a week.
        const ALLOWED_SHARE: f64 = 0.2;
        let changed = |ticks_later: f64| {
            let (mut met, mut changed) = (1e-9, 0.0);
            for series in &timeline.series {
                let mut later = series.start;
                for row in series.clone().take(SEARCHED_STEPS) {
                    let due = timeline.ticks[row].saturating_add(ticks_later.round() as u32);
                    while later < series.end && timeline.ticks[later] < due {
                        later += 1;
                    }
                    if later < series.end {
                        met += 1.0;
                        changed += f64::from((values[later] - values[row]).abs() > NEAR);
                    }
                }
            }
            changed / met
        };
        changed(self.period) < ALLOWED_SHARE * changed(self.period / 2.0)
    }
}

/// The cosine and the sine of the first multiples of an angle, as far as a period of so many ticks has them.
fn harmonics(angle: f32, period: f64) -> Lanes {
    let (sine, cosine) = angle.sin_cos();
    let (mut waves, mut latest) = (Lanes::default(), [cosine, sine]);
    for (place, wave) in waves.iter_mut().enumerate().take(period as usize - 1) {
        *wave = latest[place % 2];
        if place % 2 == 1 {
            latest = [latest[0] * cosine - latest[1] * sine, latest[1] * cosine + latest[0] * sine];
        }
    }
    waves
}

/// Finds the cycles that some detrended features of one column follow, and takes them out. The first is its values.
pub(crate) fn find(
    features: &mut FeatureRows,
    timeline: &Timeline,
    design: &RowDesign,
) -> Vec<Season> {
    let mut found = Vec::<Season>::new();
    for place in 0..design.seasons.len() + FURTHER_PERIODS {
        let unknown = |period: f64| {
            let mut known = design.seasons.iter().chain(&found);
            let is_new = known.all(|season| (season.period / period - 1.0).abs() > SAME_PERIOD);
            is_new.then(|| Season::new(design, None, period, &found))?
        };
        let season = match design.seasons.get(place) {
            Some(season) if found.len() == place => season.followed(features, timeline),
            // Its waves were made orthogonal to a shorter cycle that is not taken out.
            Some(season) => season.followed(features, timeline).and_then(|own| {
                let anew = Season::new(design, own.cycle, own.period, &found)?;
                Some(Season { phases: own.phases, ..anew })
            }),
            None => {
                let sharp = period::of_steps(features, timeline).and_then(unknown);
                let smooth = || unknown(period::of_spectrum(features, timeline)?);
                let waves_alone = || Some(Season { phases: None, ..smooth()? });
                sharp.and_then(|season| season.followed(features, timeline)).or_else(waves_alone)
            }
        };
        if let Some(season) = season {
            season.remove(features);
            found.push(season);
        } else if place >= design.seasons.len() {
            break;
        }
    }
    found
}
