//! Innovations: what a column's group, its own past and its cycles do not predict.

use depmeter_copula::Ranking;

use crate::features::dense;
use crate::seasons::Seasons;
use crate::{FeatureRows, autoregression, effective_size, period, sandwich};
use depmeter_sample::Structure;

/// A panel is long from this many rows a unit.
const LONG_PANEL: usize = 30;

/// The mean of a time is taken out of a short panel if this many units share it on average.
const SHARING_UNITS: usize = 4;

/// A shorter series has too few batches to tell their variance.
const LONG_SERIES: usize = 125;

/// A trend is a cubic in time, or has one term for every `ROWS_A_TREND_TERM` rows if that is fewer.
const TREND_DEGREE: usize = 3;
const ROWS_A_TREND_TERM: usize = 7;

/// The features of the ranked innovations of some values.
pub(crate) const RANKED_FEATURES: usize = 4;

/// The polynomials of the gap before a row that are taken out of its innovations.
const GAP_FEATURES: usize = 3;

/// The rows of a series whose products are summed together.
pub(crate) fn batch_length(rows: usize) -> usize {
    ((rows as f64).cbrt() as usize).max(2)
}

/// The test of two sides' innovations.
pub(crate) fn p_value([x, y]: [&FeatureRows; 2], structure: &Structure) -> f64 {
    if let Structure::Grouped(codes) = structure {
        return sandwich::within_clusters([x, y], codes);
    }
    let inflation = match structure.ticks().filter(|_| period::shared_period(x, y).is_some()) {
        Some(ticks) => {
            let [x_rows, y_rows] = [x, y].map(|side| period::spread(&side.rows, ticks));
            period::inflation([x, y], [&x_rows, &y_rows], ticks.len())
        }
        None => period::inflation([x, y], [&x.rows, &y.rows], x.rows.len()),
    };
    match (structure.codes(), structure.times()) {
        (Some(units), Some(times)) => of_panel([x, y], units, times, inflation),
        _ if x.rows.len() < LONG_SERIES && inflation == 1.0 => {
            let lags = [x, y].map(|side| effective_size::autocorrelations(&side.rows));
            effective_size::p_value([x, y], [&lags[0], &lags[1]])
        }
        _ => sandwich::of_runs([x, y], [&x.rows, &y.rows], batch_length(x.rows.len()), inflation),
    }
}

/// What hits all units at once, as the weather does, must count only once. In a long panel the
/// replicates are therefore batches of time. In a short one they are the units, less the mean of
/// each time.
fn of_panel([x, y]: [&FeatureRows; 2], units: &[u32], times: &[u32], inflation: f64) -> f64 {
    let length = units.len() / units.chunk_by(u32::eq).count();
    if length >= LONG_PANEL {
        let count = (length / batch_length(length)) as u64;
        let span = times.iter().max().map_or(1, |&last| u64::from(last) + 1);
        let batch = |&time: &u32| (u64::from(time) * count / span) as u32;
        return sandwich::of_clusters([x, y], &Vec::from_iter(times.iter().map(batch)), inflation);
    }
    of_units([x, y], units, times)
}

/// The test over the units of a panel, without what they share at each time.
pub(crate) fn of_units([x, y]: [&FeatureRows; 2], units: &[u32], times: &[u32]) -> f64 {
    let stamps = dense(times).1;
    if SHARING_UNITS * stamps > times.len() {
        return sandwich::within_clusters([x, y], units);
    }
    sandwich::within_clusters([&x.within(times), &y.within(times)], units)
}

/// What the past and the group leave of some features. They are no longer orthonormal.
pub(crate) fn beyond_past(features: FeatureRows, structure: &Structure) -> FeatureRows {
    let left = match structure.codes() {
        Some(codes) if !structure.is_ordered() => return features.within(codes),
        Some(codes) => autoregression::innovations(features.within(codes), Some(codes)),
        None => {
            // The steps of a growing series grow too, so the trend goes before the past and after it.
            let trend = trend(structure, features.rows.len());
            autoregression::innovations(features.without(&trend), None).without(&trend)
        }
    };
    beyond_gaps(left, structure)
}

/// Orthonormal polynomials of the time of a single series, from a line on.
pub(crate) fn trend(structure: &Structure, rows: usize) -> FeatureRows {
    let time = |row: usize| structure.times().map_or(row as f32, |times| times[row] as f32);
    let scale = 2.0 / time(rows - 1).max(1.0);
    let powers = |row: usize| {
        let place = time(row) * scale - 1.0;
        [place, place * place, place * place * place, 0.0, 0.0, 0.0, 0.0, 0.0]
    };
    let count = (rows / ROWS_A_TREND_TERM).clamp(1, TREND_DEGREE);
    FeatureRows { rows: (0..rows).map(powers).collect(), count, ..FeatureRows::default() }
        .orthonormal()
}

/// After a long gap every series has moved far, which would link their spreads and their trends. So
/// the innovations lose their least-squares fit on the length of the gap.
fn beyond_gaps(innovations: FeatureRows, structure: &Structure) -> FeatureRows {
    let Some(times) = structure.times() else { return innovations };
    let units = structure.codes();
    let gap = |row: usize| match row == 0 || units.is_some_and(|units| units[row] != units[row - 1])
    {
        true => 0,
        false => times[row] - times[row - 1],
    };
    let gaps: Vec<u32> = (0..times.len()).map(gap).collect();
    let Ok(ranking) = Ranking::new(&gaps) else { return innovations };
    innovations.without(&FeatureRows::of_ranking(&ranking, false, GAP_FEATURES))
}

/// The cycles of one series: those that its clock gives, and any other that its rows show.
#[derive(Clone, Debug, Default)]
pub(crate) struct Cycles {
    pub(crate) seasons: Seasons,
    period: Option<usize>,
}

impl Cycles {
    pub(crate) fn find(features: &FeatureRows, structure: &Structure) -> Self {
        if !structure.is_ordered() {
            return Self::default();
        }
        let seasons = Seasons::find(features, structure);
        let period =
            period::find(features, structure.ticks()).filter(|&period| !seasons.hold(period));
        Self { seasons, period }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.seasons.is_empty() && self.period.is_none()
    }

    /// The features less their seasonal means. They are no longer orthonormal.
    pub(crate) fn removed(&self, features: FeatureRows, structure: &Structure) -> FeatureRows {
        let times = structure.times().filter(|_| structure.codes().is_none());
        self.seasons.removed(match self.period {
            Some(period) => period::deseasonalised(
                &features,
                period,
                structure.ticks().or(times.filter(|_| !self.seasons.is_empty())),
            ),
            None => features,
        })
    }
}

/// What the past, the group and the cycles leave. The seasonal means go before the past does, or
/// each gap would leave a jump of it, and again after it.
pub(crate) fn unpredicted(
    features: FeatureRows,
    structure: &Structure,
    cycles: &Cycles,
) -> FeatureRows {
    let left = cycles.seasons.removed(beyond_past(cycles.removed(features, structure), structure));
    if structure.is_ordered() { period::remove(left, structure.ticks()) } else { left }
}

/// The features of the ranks of some innovations, less what their own past predicts in turn: the size of a
/// step often follows that of the one before.
pub(crate) fn ranked(
    innovations: &FeatureRows,
    structure: &Structure,
    seasons: &Seasons,
) -> FeatureRows {
    let Ok(ranking) = Ranking::new(&innovations.lane(0)) else { return FeatureRows::default() };
    // What is left of the values' cycle is in these too.
    let features = FeatureRows {
        period: innovations.period,
        ..FeatureRows::of_ranking(&ranking, false, RANKED_FEATURES)
    };
    unpredicted(features, structure, &Cycles { seasons: seasons.clone(), period: None })
        .orthonormal()
}
