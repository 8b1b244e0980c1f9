//! A column that may name units, and the likeness that it takes.

use depmeter_measure::Series;

use super::known::Known;
use super::likeness::{Contrast, Intraclass, Ranks};
use super::unit::{self, LEAST_UNNAMED, Unit};

/// With no telling name, two columns must have this intraclass correlation, at this level. The level is lower if
/// chance would otherwise pass one column in more than one table of twenty.
const LEAST_CORRELATION: f64 = 0.2;
const LEVEL: f64 = 0.001;
const TABLE_LEVEL: f64 = 0.05;

/// Numbers restart within a label if by themselves they show less than this share of the likeness that the
/// combinations do. With two arms they show half.
const RESTARTED_SHARE: f64 = 0.65;

/// They are tried within this many labels, of which each is a word, has a telling name, or has at most so many values.
const MAX_LABELS: usize = 12;

/// Restarting multiplies the units by at least this, and leaves each as many rows.
const LEAST_FACTOR: f64 = 1.5;

/// Each label then has this share of the numbers up to its highest.
const FILLED_SHARE: f64 = 0.7;

#[derive(Clone)]
pub(super) struct Candidate {
    pub(super) unit: Unit,
    pub(super) is_named: bool,
    contrast: Contrast,
    /// Whether its values count, as 1, 2, 3 and S1, S2, S3 do.
    is_numbered: bool,
}

/// How alike other columns must be within a candidate.
#[derive(Clone, Copy)]
pub(super) struct Criterion {
    correlation: f64,
    level: f64,
    columns: usize,
}

impl Criterion {
    /// With a telling name, one column that is clearly alike is enough.
    pub(super) fn of_named(level: f64) -> Self {
        Self { correlation: 0.0, level, columns: 1 }
    }

    /// For this number of pairs of a candidate and a column.
    pub(super) fn of_unnamed(tests: usize) -> Self {
        Self {
            correlation: LEAST_CORRELATION,
            level: LEVEL.min(TABLE_LEVEL / tests as f64),
            columns: 2,
        }
    }

    /// The columns that pass, if there are enough. A candidate's `own` ones do not count.
    pub(super) fn passing(
        self,
        mut all: Vec<Intraclass>,
        own: &[usize],
    ) -> Option<Vec<Intraclass>> {
        all.retain(|one| {
            !own.contains(&one.column)
                && one.correlation > self.correlation
                && one.p_value() < self.level
        });
        (all.len() >= self.columns).then_some(all)
    }
}

impl Candidate {
    /// If some of its values repeat.
    pub(super) fn new(column: usize, series: &Series<'_>) -> Option<Self> {
        let is_named = unit::name(series).is_some();
        let contrast =
            if is_named || series.is_categorical() { Contrast::Any } else { Contrast::Successive };
        let repeats = (2..series.count()).contains(&series.distinct());
        let is_numbered = || match series.labels() {
            [] => series
                .range_between(f64::MIN, f64::MAX)
                .is_some_and(|[low, high]| is_named || high - low < series.distinct() as f64),
            labels => {
                labels.iter().all(|label| label.ends_with(|last: char| last.is_ascii_digit()))
            }
        };
        repeats.then(|| Self {
            unit: Unit::new(column, series),
            is_named,
            contrast,
            is_numbered: is_numbered(),
        })
    }

    /// Whether it may name units, by itself or within a label.
    pub(super) fn is_worth_trying(&self) -> bool {
        self.is_named || self.unit.key.count >= LEAST_UNNAMED || self.may_restart()
    }

    /// The sum of the intraclass correlations that pass, beyond what is known.
    pub(super) fn strength(
        &self,
        known: &Known,
        criterion: Criterion,
        own: &[usize],
    ) -> Option<f64> {
        let alike = criterion.passing(known.beyond(&self.unit.key, self.contrast), own)?;
        Some(alike.iter().map(|one| one.correlation).sum())
    }

    /// Without a telling name, its values must be seen to come again in runs of rows.
    fn may_restart(&self) -> bool {
        let key = &self.unit.key;
        let runs = || key.codes.chunk_by(u32::eq).count();
        self.is_numbered
            && (self.is_named || key.count > 2 && is_spread(key.count, runs(), key.rows()))
    }

    /// The combinations with a label within which these numbers start again, as those of subjects do in each arm.
    pub(super) fn restarted(
        &self,
        labels: &[Self],
        ranks: &Ranks,
        criterion: Criterion,
    ) -> Option<Self> {
        let could_hold = |label: &&Self| {
            label.unit.columns != self.unit.columns
                && (label.contrast == Contrast::Any || label.unit.key.count <= MAX_LABELS)
        };
        let (numbers, mut best) = (&self.unit.key, None::<(f64, Unit)>);
        for label in
            labels.iter().filter(could_hold).take(if self.may_restart() { MAX_LABELS } else { 0 })
        {
            let combined = label.unit.combined(&self.unit);
            let mut highest = vec![0; label.unit.key.count];
            for (&label, &number) in label.unit.key.codes.iter().zip(&numbers.codes) {
                highest[label as usize] = highest[label as usize].max(number + 1);
            }
            let (count, possible) =
                (combined.key.count, highest.into_iter().map(f64::from).sum::<f64>());
            if !is_spread(numbers.count, count, numbers.rows())
                || (count as f64) < FILLED_SHARE * possible
            {
                continue;
            }
            let mut within_label = ranks.clone();
            within_label.remove_means(&label.unit.key);
            let together = within_label.within(&combined.key, Contrast::Any);
            let Some(together) = criterion.passing(together, &combined.columns) else { continue };
            let mut alone = within_label.within(numbers, Contrast::Any);
            alone.retain(|one| together.iter().any(|other| other.column == one.column));
            let [of_numbers, of_both] =
                [alone, together].map(|all| all.iter().map(|one| one.correlation).sum::<f64>());
            if of_numbers < RESTARTED_SHARE * of_both
                && best.as_ref().is_none_or(|(most, _)| of_both > *most)
            {
                best = Some((of_both, combined));
            }
        }
        best.map(|(_, unit)| Self {
            unit,
            is_named: self.is_named,
            contrast: Contrast::Any,
            is_numbered: false,
        })
    }
}

/// Whether some parts are clearly more than the values, and clearly fewer than the rows.
fn is_spread(values: usize, parts: usize, rows: usize) -> bool {
    (LEAST_FACTOR * values as f64..=rows as f64 / LEAST_FACTOR).contains(&(parts as f64))
}
