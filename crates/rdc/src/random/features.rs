//! The features of one side, a block of rows at a time.

use std::ops::Range;

use depmeter_features::Projection;
use depmeter_measure::{Error, Sample};

use super::polynomial::Polynomials;
use super::table::Table;

/// How the features of one side are computed.
#[derive(Clone, Debug)]
pub struct Features(Path);

#[derive(Clone, Debug)]
enum Path {
    /// The kept features of one column, already orthonormal, with no sine left to take.
    Polynomial(Polynomials, Option<Table>),
    /// All k features, still to be cut.
    General(Projection),
}

impl Features {
    pub(super) fn new(side: &Sample<'_>, projection: Projection) -> Result<Self, Error> {
        if projection.dimension() != side.width() {
            return Err(Error::ColumnCount {
                expected: "as many columns as its projection",
                found: side.width(),
            });
        }
        let rankings = side.rankings();
        Ok(Self(match projection.polynomials() {
            Some(coefficients) => {
                let polynomials = Polynomials::new(coefficients.t(), rankings[0]);
                let table = Table::new(&polynomials, rankings[0]);
                Path::Polynomial(polynomials, table)
            }
            None => Path::General(projection),
        }))
    }

    pub(super) fn count(&self) -> usize {
        match &self.0 {
            Path::Polynomial(polynomials, _) => polynomials.count(),
            Path::General(projection) => projection.features(),
        }
    }

    /// Whether the features have mean 0, mean square 1 and no correlation.
    pub(super) fn are_orthonormal(&self) -> bool {
        matches!(self.0, Path::Polynomial(..))
    }

    pub(super) fn table(&self) -> Option<&Table> {
        if let Path::Polynomial(_, table) = &self.0 { table.as_ref() } else { None }
    }

    /// Writes the features of `rows`, one feature after another.
    pub(super) fn fill(
        &self,
        side: &Sample<'_>,
        rows: Range<usize>,
        block: &mut [f64],
    ) -> Result<(), Error> {
        let doubled_ranks =
            |column: usize| &side.column(column).ranking().doubled_ranks()[rows.clone()];
        match &self.0 {
            Path::Polynomial(polynomials, _) => {
                polynomials.evaluate(doubled_ranks(0), block);
                Ok(())
            }
            Path::General(projection) => {
                let scale = 0.5 / side.rows() as f64;
                let mut copula = Vec::with_capacity(side.width() * rows.len());
                for column in 0..side.width() {
                    copula.extend(
                        doubled_ranks(column).iter().map(|&rank| f64::from(rank as i32) * scale),
                    );
                }
                projection.transform_block(&copula, block).map_err(feature_error)
            }
        }
    }
}

pub(super) fn feature_error(error: depmeter_features::Error) -> Error {
    match error {
        depmeter_features::Error::Setting { name, expected, value } => {
            Error::Setting { name, expected: expected.into(), value: value.to_string() }
        }
        other => Error::undefined(other),
    }
}
