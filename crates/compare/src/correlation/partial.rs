//! The classical partial correlation, for rows with any weights. With nothing given, it is the weighted correlation.

use std::convert::Infallible;

use depmeter_cca::{Basis, DEFAULT_TOLERANCE, Factor};
use depmeter_inference::{Prepared, Residuals, RobustTest, RowDesign};
use depmeter_measure::{Column, Conditional, Error, Sample, Side, Sign, Test, Weights};
use depmeter_regress::nuisance::standard;
use depmeter_regress::vectors::narrow;
use ndarray::{Array1, s};

use super::interval::with_interval;
use super::student_test;

/// The most given numbers and categories. Each category is a column of the regression.
const MAX_TERMS: u64 = 1000;

/// A coefficient: the numbers of a column that it correlates, and its textbook variance on Fisher's scale.
#[derive(Clone, Copy)]
pub(super) struct Coefficient {
    pub(super) values: fn(&Column<'_>) -> Result<Vec<f64>, Error>,
    pub(super) noise: fn(f64) -> f64,
}

/// One column of the regression.
enum Predictor<'p> {
    /// The indicator of the rows that have this rank.
    Category {
        ranks: &'p [u32],
        rank: u32,
    },
    Numbers(Vec<f64>),
}

impl Predictor<'_> {
    fn at(&self, row: usize) -> f64 {
        match self {
            Self::Category { ranks, rank } => f64::from(ranks[row] == *rank),
            Self::Numbers(values) => values[row],
        }
    }
}

/// The least-squares fit of both sides.
struct Fit<'f> {
    /// The given ones, and then the two sides.
    columns: Vec<Predictor<'f>>,
    /// The number of given ones that add something.
    rank: usize,
    slopes: [Array1<f64>; 2],
    /// That of the residuals.
    correlation: f64,
}

impl Conditional for Coefficient {
    /// The correlation of what a linear regression on the given columns leaves of x and of y.
    fn test_pair(&self, pair: &Sample<'_>, given: &Sample<'_>) -> Result<Test, Error> {
        let fit = self.fit(pair, &Vec::from_iter(given.columns()))?;
        Ok(self.test(&fit, pair.weights()).allowing(fit.robust_test(pair), Sign::Signed))
    }
}

impl Coefficient {
    /// The test of two sides, if their rows have weights.
    pub(super) fn if_weighted<Summary>(
        self,
        x: Side<'_, Summary>,
        y: Side<'_, Summary>,
    ) -> Result<Option<Test>, Error> {
        if x.sample.weights().kind().is_none() {
            return Ok(None);
        }
        let pair = x.sample.join(y.sample)?;
        Ok(Some(self.test(&self.fit(&pair, &[])?, pair.weights())))
    }

    fn fit<'f>(self, pair: &Sample<'_>, given: &[&'f Column<'_>]) -> Result<Fit<'f>, Error> {
        pair.require_ranks(4)?;
        let mut columns = Vec::new();
        for column in given.iter().filter(|column| column.is_categorical()) {
            let ranks = column.ranking().doubled_ranks();
            for value in column.ranking().groups().skip(1) {
                columns.push(Predictor::Category {
                    ranks,
                    rank: (value.start + value.end + 1) as u32,
                });
            }
        }
        for column in given.iter().copied().filter(|column| !column.is_categorical()) {
            columns.push(Predictor::Numbers((self.values)(column)?));
        }
        let terms = columns.len();
        Error::check_limit("given columns and categories", MAX_TERMS, terms as u64, "give fewer")?;
        for column in pair.columns() {
            columns.push(Predictor::Numbers((self.values)(column)?));
        }

        let Ok(factor) =
            Factor::weighted(pair.rows(), terms + 2, pair.weights().values(), |rows, block| {
                for (column, values) in columns.iter().zip(block.chunks_exact_mut(rows.len())) {
                    values
                        .iter_mut()
                        .zip(rows.clone())
                        .for_each(|(value, row)| *value = column.at(row));
                }
                Ok::<_, Infallible>(())
            });
        let coordinates = factor.coordinates();
        let basis = Basis::new(coordinates.slice(s![.., ..terms]), DEFAULT_TOLERANCE);
        pair.require_rows(basis.kept.len() + 4)?;
        let (mut residuals, mut slopes) = (Vec::new(), <[Array1<f64>; 2]>::default());
        for (side, slopes) in slopes.iter_mut().enumerate() {
            let centred = coordinates.slice(s![1.., terms + side]);
            let explained = basis.vectors.t().dot(&centred);
            let residual = &centred - &basis.vectors.dot(&explained);
            let norm = residual.dot(&residual).sqrt();
            if norm <= DEFAULT_TOLERANCE * centred.dot(&centred).sqrt() {
                return Err(Error::Determined { column: pair.column(side).name().to_owned() });
            }
            *slopes = basis.weights.dot(&explained);
            residuals.push(residual / norm);
        }
        let correlation = residuals[0].dot(&residuals[1]).clamp(-1.0, 1.0);
        Ok(Fit { columns, rank: basis.kept.len(), slopes, correlation })
    }

    /// Student's test, on as many rows as the weights are worth.
    fn test(self, fit: &Fit<'_>, weights: &Weights) -> Test {
        let (r, left) = (fit.correlation, weights.total() - fit.rank as f64);
        let mut noise = (self.noise)(r);
        if weights.kind().is_some() {
            // The delta method: r varies as the mean of this influence does, which Fisher's scale divides by 1 − r².
            let [x, y] = [0, 1].map(|side| fit.residuals(side, weights));
            let mut squares = 0.0;
            for (row, (x, y)) in x.iter().zip(&y).enumerate() {
                let influence = (x * y - r / 2.0 * (x * x + y * y)) / (1.0 - r * r).max(1e-6);
                squares += weights.of(row) * influence * influence;
            }
            noise = noise.max(squares / weights.total());
        }
        student_test(with_interval(r, left as usize, noise, left - 3.0)).weighted(weights)
    }
}

impl Fit<'_> {
    fn side(&self, side: usize) -> &Predictor<'_> {
        &self.columns[self.columns.len() - 2 + side]
    }

    fn fitted(&self, side: usize, row: usize) -> f64 {
        self.columns
            .iter()
            .zip(&self.slopes[side])
            .map(|(column, slope)| slope * column.at(row))
            .sum()
    }

    /// Standardised.
    fn residuals(&self, side: usize, weights: &Weights) -> Vec<f64> {
        let residual = |row: usize| self.side(side).at(row) - self.fitted(side, row);
        standard((0..weights.rows()).map(residual).collect(), weights)
    }

    /// What rows that are not plain say of the residuals.
    fn robust_test(&self, pair: &Sample<'_>) -> Option<RobustTest> {
        let rows = Some(pair.structure()).filter(|rows| !rows.are_plain())?;
        let (design, weights) = (RowDesign::new(rows, pair.rows()), pair.weights());
        let vector = |value: &dyn Fn(usize) -> f64| {
            narrow(&standard((0..pair.rows()).map(value).collect(), weights))
        };
        let [x, y] = [0, 1].map(|side| {
            let mut given = vec![vector(&|row| self.fitted(side, row))];
            for column in &self.columns[..self.columns.len() - 2] {
                given.extend(
                    matches!(column, Predictor::Numbers(_)).then(|| vector(&|row| column.at(row))),
                );
            }
            let residuals = Residuals {
                column: pair.column(side),
                features: &[narrow(&self.residuals(side, weights))],
                is_nominal: false,
                values: &vector(&|row| self.side(side).at(row)),
                given: &given,
                terms: self.rank,
            };
            Prepared::of_residuals(residuals, &design)
        });
        Some(design.test([&x, &y], None, &[]))
    }
}
