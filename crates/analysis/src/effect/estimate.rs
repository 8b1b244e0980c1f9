//! The difference of two means, and its uncertainty.

use std::borrow::Cow;

use depmeter_inference::{LinearEstimate, RowDesign, Uncertainty};
use depmeter_measure::{Column, Rows, Sample, Series};
use depmeter_regress::nuisance::{Additive, Covariates, PartiallyLinear, Strata, standard};
use depmeter_regress::vectors::{Vector, narrow, widen};

use super::Contrast;
use super::bands::{Bands, Sums};
use super::comparison::{Comparison, Kind};
use super::outcome::Outcome;

/// Beside given columns, x has a curve with a feature for every `ROWS_A_FEATURE` rows, up to `MAX_FEATURES`.
const ROWS_A_FEATURE: usize = 60;
const MAX_FEATURES: usize = 5;

/// The given columns may leave the largest differences undecided. This many are tried, which gets past two categories.
const MAX_TRIED: usize = 100;

/// The column x on the complete rows, and the bands into which it cuts them.
pub(super) struct Cut<'c> {
    column: &'c Column<'c>,
    /// The numbers along which x has a curve, if it has any.
    numbers: Option<&'c Column<'c>>,
    kind: Kind,
    bands: Bands,
    values: Cow<'c, [f64]>,
}

pub(super) struct Estimate {
    pub(super) comparison: Comparison,
    pub(super) uncertainty: Uncertainty,
    /// The size of 1 in both, on the scale of the outcome's [values](Outcome::values).
    pub(super) scale: f64,
}

impl<'c> Cut<'c> {
    /// Categories may have been cut from some `numbers`.
    pub(super) fn new(
        series: &Series<'_>,
        column: &'c Column<'c>,
        numbers: Option<&'c Column<'c>>,
    ) -> Self {
        let kind = Kind::of(series, column);
        let bands = match kind {
            Kind::Numbers => Bands::of_numbers(column),
            Kind::Ordered | Kind::Categories => Bands::of_categories(column),
        };
        let numbers = if kind == Kind::Numbers { Some(column) } else { numbers };
        let values = column.as_floats().map_or_else(|| column.to_floats().into(), Cow::Borrowed);
        Self { column, numbers, kind, bands, values }
    }

    fn sums(&self, outcome: impl Iterator<Item = f64>) -> Vec<Sums> {
        self.bands.sums(outcome, &self.values, self.column.weights())
    }

    /// For plain rows and no given columns. It takes one pass.
    pub(super) fn plain(&self, outcome: &Outcome<'_>) -> Option<Estimate> {
        let comparison = Comparison::all(self.kind, self.sums(outcome.values())).next()?;
        Some(Estimate { uncertainty: comparison.welch(), comparison, scale: 1.0 })
    }

    /// For any rows, beside any given columns.
    pub(super) fn robust(
        &self,
        outcome: &Outcome<'_>,
        given: Option<&Sample<'_>>,
        rows: &Rows,
    ) -> Option<Estimate> {
        let (plain, weights) = (self.plain(outcome)?.comparison, self.column.weights());
        let standardised = standard(outcome.values().collect(), weights);
        let mut scale = 0.0;
        for (row, (value, standard)) in outcome.values().zip(&standardised).enumerate() {
            scale += weights.of(row) * value * standard / weights.total();
        }
        let values = Some(narrow(&standardised)).filter(|_| scale.is_finite())?;
        let covariates = given.map(Covariates::new).transpose().ok()?;
        let fit =
            covariates.as_ref().map(|own| PartiallyLinear::new(own, self.terms(&plain), &values));
        let adjusted = fit.as_ref().map_or(&values, |fit| &fit.adjusted);

        let sums = self.sums(adjusted.iter().map(|&value| value.into()));
        Comparison::all(self.kind, sums).take(MAX_TRIED).find_map(|comparison| {
            let uncertainty = self.sandwich(&comparison, adjusted, fit.as_ref(), rows)?;
            Some(Estimate { comparison, uncertainty, scale })
        })
    }

    /// The standard terms by which x enters a fit. Every contrast lies in their span, so the fit reproduces its means.
    fn terms(&self, comparison: &Comparison) -> Vec<Vector> {
        let weights = self.column.weights();
        let count = (weights.total() as usize / ROWS_A_FEATURE).clamp(1, MAX_FEATURES);
        let mut terms =
            self.numbers.map(|numbers| Additive::curve(numbers, count)).unwrap_or_default();
        if self.kind == Kind::Numbers {
            terms.push(narrow(&standard(widen(&comparison.of_rows(&self.bands, 1.0)), weights)));
        } else {
            let codes = self.bands.of_rows.iter().map(|&band| band.into()).collect();
            terms.extend(Strata::of_codes(codes, weights).indicators(usize::MAX));
        }
        terms
    }

    /// The uncertainty of a comparison of some values, unless the fit that has adjusted them leaves it undecided.
    fn sandwich(
        &self,
        comparison: &Comparison,
        values: &[f32],
        fit: Option<&PartiallyLinear<'_>>,
        rows: &Rows,
    ) -> Option<Uncertainty> {
        let plain = comparison.of_rows(&self.bands, self.column.weights().total());
        let deviations = comparison.deviations(&self.bands, values);
        let (contrast, residuals) = match fit {
            Some(fit) => (&fit.contrast_of_outcome(&plain)?, &fit.residuals),
            None => (&plain, &deviations),
        };
        // The first term is the error of the two means, and the second that of the adjustment.
        let of_row = |row: usize| {
            plain[row] * deviations[row] + (contrast[row] - plain[row]) * residuals[row]
        };
        let influence = &Vector::from_iter((0..values.len()).map(of_row));
        let design = RowDesign::for_means(rows, values.len());
        Some(design.uncertainty(LinearEstimate { contrast, residuals, influence }))
    }

    pub(super) fn contrast(&self, comparison: &Comparison) -> Contrast {
        let ends = comparison.ends();
        if self.kind == Kind::Numbers {
            let [high, low] = ends.map(|end| end.sums.mean_position());
            return Contrast::Quarters { high, low };
        }
        let [high, low] = ends.map(|end| self.values[self.bands.examples[end.bands.start]]);
        Contrast::Values { high, low }
    }
}
