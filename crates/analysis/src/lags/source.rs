//! Each series on the grid, without its trend and its cycles.

use std::sync::Arc;

use depmeter_copula::Ranking;
use depmeter_features::adaptive::Basis;
use depmeter_inference::{Prepared, RowDesign};
use depmeter_measure::{Column, Error, Frame};
use depmeter_regress::vectors::{Orthonormal, Vector, dot, widen};
use rayon::prelude::*;

use super::grid::{Grid, LEAST_TIMES};

/// The polynomials of the ranks that stand beside the values, or the categories that are told apart.
const RANK_FEATURES: usize = 4;

/// A feature is dropped if less than this share of it is new.
const LEAST_NEW: f64 = 1e-6;

/// A series of n rows with the autocorrelation ρ is near a unit root if n(1 − ρ) is below this.
const NEAR_UNIT_ROOT: f64 = 60.0;

/// One feature of a series.
#[derive(Default)]
pub(super) struct Feature {
    /// At each step of the grid: the mean of its rows there, or 0.
    pub(super) steps: Vector,
    /// If rows share a step: at each row of the frame, or 0.
    rows: Option<Vector>,
}

/// One series. It has no features if it hardly has values.
#[derive(Default)]
pub(super) struct Source {
    /// The rows of the frame in which it has a value, and the step of each.
    rows: Vec<usize>,
    pub(super) places: Vec<usize>,
    has_shared_steps: bool,
    pub(super) design: Option<Arc<RowDesign>>,
    /// Orthonormal. The first is its values or their logarithms, or one contrast of its categories.
    pub(super) levels: Vec<Feature>,
    pub(super) innovations: Vec<Feature>,
    /// Its trend and seasonal means. Those are estimated, so they hold a part of every link. A regression
    /// that left them out would credit that part to other lags.
    pub(super) removed: Feature,
    /// The steps in each cycle that it follows.
    pub(super) periods: Vec<usize>,
    pub(super) is_nominal: bool,
    /// As [`Prepared::absorbed`].
    pub(super) absorbed: f64,
    /// Whether it has more than two values, in an order.
    pub(super) has_spread: bool,
    /// Whether it wanders much as a random walk does.
    pub(super) is_persistent: bool,
}

pub(crate) struct Sources {
    pub(super) all: Vec<Source>,
    pub(super) reach: usize,
}

impl Sources {
    pub(crate) fn new(frame: &Frame<'_>, grid: &Grid) -> Result<Self, Error> {
        grid.check_cells(frame)?;
        let mut structure = frame.structure().clone();
        structure.time.get_or_insert_default();
        let frame = &frame.clone().structured(structure)?;
        let of_all_rows = Arc::new(RowDesign::new(frame.structure(), frame.rows()));
        let source = |column: usize| {
            let own = frame.complete(&[column]).ok()?;
            own.require_variation(LEAST_TIMES).ok()?;
            let design = match own.rows() == frame.rows() {
                true => Arc::clone(&of_all_rows),
                false => Arc::new(RowDesign::new(own.structure(), own.rows())),
            };
            let keep = frame.complete_rows(&[column]).ok()?;
            let rows = (0..frame.rows()).filter(|&row| keep.as_ref().is_none_or(|keep| keep[row]));
            let units = own.structure().series(own.rows()).len();
            Some(Source::new(own.column(0), rows.collect(), units, design, grid))
        };
        let all =
            (0..frame.series().len()).into_par_iter().map(source).map(Option::unwrap_or_default);
        Ok(Self { all: all.collect(), reach: grid.reach() })
    }
}

impl Source {
    fn new(
        column: &Column<'_>,
        rows: Vec<usize>,
        units: usize,
        design: Arc<RowDesign>,
        grid: &Grid,
    ) -> Self {
        let (ranking, weights) = (column.ranking(), column.weights());
        let basis = Basis::new(ranking.into(), column.is_categorical());
        let mut features = basis.of_rows(ranking, RANK_FEATURES);
        let prepared = Prepared::new(column, &design);
        let has_spread = !column.is_categorical() && features.len() > 1;
        if let Some(values) = prepared.values().filter(|_| has_spread) {
            if prepared.has_trend() {
                // Its own ranks would tell little but the time.
                let left =
                    Ranking::new(&widen(&prepared.detrended(&[values.to_vec()], &design)[0]))
                        .expect("a fit gives no NaN");
                features = Basis::new((&left).into(), false).of_rows(&left, RANK_FEATURES);
            }
            // The values leave little of the first polynomial, so the bend goes before it.
            if let [line, bend, ..] = &mut features[..] {
                std::mem::swap(line, bend);
            }
            features.insert(0, values.to_vec());
        }
        let detrended = prepared.detrended(&features, &design);
        let (Some(first), Some(left)) = (features.first(), detrended.first()) else {
            return Self::default();
        };
        let removed = Vec::from_iter(first.iter().zip(left).map(|(all, left)| all - left));
        let persistence = dot(&left[1..], left) / dot(left, left).max(1e-30);

        let places = Vec::from_iter(rows.iter().map(|&row| grid.places[row]));
        let on_grid = |values: &Vector| Feature::new(values, &rows, grid);
        Self {
            levels: Orthonormal::new(&detrended, weights, LEAST_NEW)
                .vectors
                .iter()
                .map(on_grid)
                .collect(),
            innovations: prepared.innovations().iter().map(on_grid).collect(),
            removed: on_grid(&removed),
            periods: prepared
                .periods()
                .map(|ticks| (ticks / grid.step().unwrap_or(1.0)).round().max(1.0) as usize)
                .collect(),
            is_nominal: basis.is_nominal,
            is_persistent: (rows.len() / units) as f64 * (1.0 - persistence) < NEAR_UNIT_ROOT,
            has_shared_steps: grid.is_crowded,
            absorbed: prepared.absorbed(),
            design: Some(design),
            has_spread,
            rows,
            places,
        }
    }

    /// At each step of the grid, the sum of some values of this one's rows.
    pub(super) fn sums_by_step(&self, values: &[f32]) -> Vector {
        let mut sums = vec![0.0; self.removed.steps.len()];
        self.places.iter().zip(values).for_each(|(&place, value)| sums[place] += value);
        sums
    }

    /// The rows of one step all meet the same earlier value. Where some residuals of theirs are alike, they count as
    /// fewer by this factor (Moulton, 1986).
    pub(super) fn design_effect(&self, residuals: &[f32]) -> f64 {
        if !self.has_shared_steps {
            return 1.0;
        }
        let sums = self.sums_by_step(residuals);
        (dot(&sums, &sums) / dot(residuals, residuals).max(1e-30)).max(1.0)
    }

    /// A feature of any series, this number of steps before each of this one's rows.
    pub(super) fn aligned(&self, feature: &Feature, lag: usize) -> Vector {
        match &feature.rows {
            Some(of_rows) if lag == 0 => self.rows.iter().map(|&row| of_rows[row]).collect(),
            _ => self.earlier(&feature.steps, lag),
        }
    }

    /// The same for a value at each step.
    pub(super) fn earlier(&self, steps: &[f32], lag: usize) -> Vector {
        if steps.len() == self.places.len() && !self.has_shared_steps {
            let lag = lag.min(steps.len());
            return [&vec![0.0; lag], &steps[..steps.len() - lag]].concat();
        }
        let at = |place: &usize| place.checked_sub(lag).map_or(0.0, |place| steps[place]);
        self.places.iter().map(at).collect()
    }
}

impl Feature {
    /// From its values in these rows of the frame.
    fn new(values: &[f32], rows: &[usize], grid: &Grid) -> Self {
        let (mut steps, mut counts) = (vec![0.0; grid.len()], vec![0.0; grid.len()]);
        let mut of_rows = grid.is_crowded.then(|| vec![0.0; grid.places.len()]);
        for (&row, &value) in rows.iter().zip(values) {
            let place = grid.places[row];
            counts[place] += 1.0;
            steps[place] += (value - steps[place]) / counts[place];
            if let Some(of_rows) = &mut of_rows {
                of_rows[row] = value;
            }
        }
        Self { steps, rows: of_rows }
    }
}
