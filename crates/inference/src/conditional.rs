//! The test of two columns in related rows, once given columns are accounted for.

use depmeter_regress::Regression;
use depmeter_regress::vectors::{dot, narrow};
use depmeter_sample::Stamps;
use depmeter_stattests::{simes, tails};

use crate::innovations::{self, Cycles, RANKED_FEATURES, beyond_past, unpredicted};
use crate::{
    FeatureRows, Levels, Prewhitened, RobustTest, WEIGHTS, autoregression, calendar, serial,
};
use depmeter_sample::{Column, Structure};

/// From this z on, what is left of a column is autocorrelated.
const AUTOCORRELATED: f64 = 2.5;

/// A given series is taken out as it is now, and one and two rows before.
const GIVEN_LAGS: usize = 3;

/// Two columns after a fit on given ones.
#[derive(Clone, Copy, Debug)]
pub struct Conditional<'f> {
    /// The columns as they were.
    pub columns: [&'f Column<'f>; 2],
    /// The values that were fitted.
    pub values: [&'f [f64]; 2],
    /// The features of what the fit has left of each.
    pub residuals: [&'f [Vec<f64>]; 2],
    /// The fitted values, and the first features of the given columns.
    pub given: &'f [&'f [f64]],
    /// Whether the given columns clearly explain some of either.
    pub is_explained: bool,
}

impl Conditional<'_> {
    /// Tests what is left of rows that are not independent, unless either side has no autocorrelation.
    ///
    /// A fit of series on series is partly spurious, and so puts the steps of the given columns into
    /// both residuals. The innovations are therefore those of the values, less those of the given.
    pub fn test(self, structure: &Structure) -> Option<RobustTest> {
        let plain = |x: &Column<'_>, y: &Column<'_>| {
            Some(Prewhitened::new(x, structure).test(&Prewhitened::new(y, structure), structure))
        };
        if !self.is_explained {
            return plain(self.columns[0], self.columns[1]);
        }
        if let Some(clock) = self.columns.iter().position(|column| column.is_clock()) {
            return plain(
                self.columns[clock],
                &Column::floats("residuals", self.residuals[1 - clock].first()?).ok()?,
            );
        }
        let Some(stamps) = Stamps::of(structure) else { return self.of_stamps(structure, false) };
        let of_vectors = |vectors: &[Vec<f64>]| -> Vec<Vec<f64>> {
            vectors.iter().map(|values| stamps.means(values)).collect()
        };
        let columns = self.columns.map(|column| stamps.column(column));
        let values = self.values.map(|values| stamps.means(values));
        let residuals = self.residuals.map(of_vectors);
        let given: Vec<Vec<f64>> = self.given.iter().map(|values| stamps.means(values)).collect();
        let means = Conditional {
            columns: columns.each_ref(),
            values: values.each_ref().map(Vec::as_slice),
            residuals: residuals.each_ref().map(Vec::as_slice),
            given: &Vec::from_iter(given.iter().map(Vec::as_slice)),
            is_explained: true,
        };
        let all = self.residuals.map(FeatureRows::of_vectors);
        let are_alike =
            all.iter().all(|side| serial::of_groups(side, stamps.codes()) >= AUTOCORRELATED);
        Some(means.of_stamps(stamps.structure(), are_alike)?.with_stamps(all.each_ref(), &stamps))
    }

    /// With one row for each stamp. If `is_forced`, it tests sides without autocorrelation too.
    fn of_stamps(self, structure: &Structure, is_forced: bool) -> Option<RobustTest> {
        let residuals = self.residuals.map(FeatureRows::of_vectors);
        let both = residuals.each_ref();
        let covariates = Covariates::new(self.given, self.values[0].len(), structure, beyond_cycle);
        let remembers = |side: usize| is_autocorrelated(both[side], self.values[side], &covariates);
        if !is_forced && !(0..2).all(remembers) {
            return None;
        }
        let [x, y] = self.values.map(|values| {
            innovations::ranked(
                &covariates.residual(values),
                structure,
                &Cycles::find(&FeatureRows::of_values(values), structure).seasons,
            )
        });
        let of_innovations = innovations::p_value([&x, &y], structure);
        if let Structure::Grouped(codes) = structure {
            return Some(RobustTest::of_groups(both, of_innovations, codes));
        }

        let turns = self.columns.map(calendar::period_rows);
        let period_rows = turns[0].max(turns[1]);
        let of_calendar = calendar::p_value(both, turns, |side| {
            Covariates::new(self.given, self.values[0].len(), structure, beyond_past)
                .residual(self.values[side])
        });
        let residuals = residuals.map(|features| Levels::new(features, structure));
        let effective_rows = residuals[0].effective_rows(&residuals[1], period_rows);
        let slow = self.slow_p_value(residuals, structure, period_rows.is_some());
        let p_value = simes([of_innovations, of_calendar.unwrap_or(1.0), slow], WEIGHTS);
        Some(RobustTest { p_value, effective_rows })
    }

    /// Two trends that a noisy third was fitted to share its noise. So a slow link must show in the
    /// columns as well as in the residuals. Against a calendar, cycles are the link and stay in.
    fn slow_p_value(
        self,
        mut residuals: [Levels; 2],
        structure: &Structure,
        has_calendar: bool,
    ) -> f64 {
        let mut columns = self
            .columns
            .map(|column| Levels::new(FeatureRows::of_column(column, RANKED_FEATURES), structure));
        for (column, residual) in columns.iter_mut().zip(&mut residuals) {
            let cycles = Cycles::find(&column.features, structure);
            if !has_calendar && !cycles.is_empty() {
                *column = column.without_cycles(&cycles, structure);
                *residual = residual.without_cycles(&cycles, structure);
            }
        }
        residuals[0].p_value(&residuals[1]).max(columns[0].p_value(&columns[1]))
    }
}

/// Whether a residual is told by its group, by its own past, or by that of the column's values or of
/// the given columns. The last two find the trace of a trend that a noisy given column has taken out.
fn is_autocorrelated(residual: &FeatureRows, values: &[f64], covariates: &Covariates<'_>) -> bool {
    let structure = covariates.structure;
    let mut evidence = structure.codes().map_or(0.0, |codes| serial::of_groups(residual, codes));
    if structure.is_ordered() {
        evidence = evidence.max(serial::of_neighbours(residual));
        evidence = evidence.max(serial::of_past(residual, &FeatureRows::of_values(values)));
        evidence = evidence.max(covariates.evidence(residual));
    }
    evidence >= AUTOCORRELATED
}

/// A way from features to their innovations.
type Innovate = fn(FeatureRows, &Structure) -> FeatureRows;

fn beyond_cycle(features: FeatureRows, structure: &Structure) -> FeatureRows {
    let cycles = Cycles::find(&features, structure);
    unpredicted(features, structure, &cycles)
}

/// The innovations and the recent values of the given columns.
struct Covariates<'c> {
    structure: &'c Structure,
    innovate: Innovate,
    regression: Regression,
}

impl<'c> Covariates<'c> {
    fn new(given: &[&[f64]], rows: usize, structure: &'c Structure, innovate: Innovate) -> Self {
        let mut all = Vec::new();
        for values in given {
            all.push(value_innovations(values, structure, innovate).lane(0));
            let standard = FeatureRows::of_values(values).lane(0);
            for lag in (0..GIVEN_LAGS).filter(|_| structure.is_ordered()) {
                all.push((0..values.len()).map(|row| standard[row.saturating_sub(lag)]).collect());
            }
        }
        let mut regression = Regression::new(rows);
        regression.add(all.iter().map(|values| narrow(values)).collect());
        Self { structure, innovate, regression }
    }

    /// The z of the F test that they tell the first of some orthonormal features.
    fn evidence(&self, features: &FeatureRows) -> f64 {
        let (rows, terms) =
            (features.rows.len() as f64, self.regression.sums().predictors().len() as f64);
        let fitted = self.regression.fitted(&[narrow(&features.lane(0))]).remove(0);
        let explained = dot(&fitted, &fitted);
        tails::normal_quantile(
            tails::explained(explained / rows, terms, rows - terms).clamp(1e-300, 0.5),
        )
    }

    /// What they leave of the innovations of some values.
    fn residual(&self, values: &[f64]) -> FeatureRows {
        let left_over = value_innovations(values, self.structure, self.innovate);
        left_over.replaced(&self.regression.residuals(vec![narrow(&left_over.lane(0))]))
    }
}

/// The innovations of some values. The first rows have too short a past: their large errors would
/// decide a fit on other series, and so put those into what is left.
fn value_innovations(values: &[f64], structure: &Structure, innovate: Innovate) -> FeatureRows {
    let mut left_over = innovate(FeatureRows::of_values(values), structure);
    if structure.is_ordered() {
        left_over.rows.iter_mut().take(autoregression::LAGS).for_each(|first| first[0] = 0.0);
    }
    left_over
}
