//! Whether a column that passes the screen really adds something. Where the model misses part of
//! what the chosen columns do, any column that follows them seems to; the conditional test is not
//! misled by that.

use depmeter_measure::{Error, Frame, PairMeasure, Rows, Series, Significance};
use depmeter_regress::vectors::widen;

use super::candidate::Candidate;
use super::model::Model;
use crate::confirm::{Stopping, confirm};

/// The conditional test takes `MAX_GIVEN` given columns, and has little power with fewer rows for each.
const MAX_GIVEN: usize = 10;
const ROWS_A_GIVEN: usize = 7;

/// Each combination of given categories needs this many rows.
const ROWS_A_CELL: usize = 8;

/// The fitted values of this many of a target's categories stand in for columns that do not fit.
const FITTED: usize = 2;

/// A column whose score is surely below this needs no more rows.
const NEGLIGIBLE: f64 = 0.05;

pub(super) struct Confirmation<'j, T> {
    pub(super) test: &'j T,
    pub(super) candidates: &'j [Candidate<'j>],
    pub(super) target: usize,
    pub(super) structure: Rows,
    pub(super) significance: Significance<'j>,
    /// A p-value below this needs no more rows.
    pub(super) settled: f64,
}

impl<T: PairMeasure> Confirmation<'_, T> {
    /// The p-value of what a column adds to those of a model, and to a partner that it does not hold.
    pub(super) fn p_value(
        &self,
        model: &Model,
        partner: Option<usize>,
        column: usize,
    ) -> Result<f64, Error> {
        let candidate = &self.candidates[column];
        // A column adds nothing if its gaps add nothing, and neither do its values where it has any.
        let mut parts = vec![candidate.series.clone()];
        parts.extend(candidate.series.gaps());
        let (count, mut least) = (parts.len() as f64, 1.0_f64);
        for part in parts {
            let given = self.given(
                model,
                partner,
                part.complete().map_or(0, |own| own.weights().total() as usize),
            )?;
            let target = self.candidates[self.target].series.clone();
            let columns = [vec![part, target], given].concat();
            least = least.min(count * self.confirm(columns)?);
            if least <= self.settled {
                break;
            }
        }
        Ok(least)
    }

    fn confirm(&self, columns: Vec<Series<'_>>) -> Result<f64, Error> {
        let frame = Frame::new(columns)?.structured(self.structure.clone())?;
        let stopping = Stopping { settled: self.settled, negligible: NEGLIGIBLE };
        let report = Error::split(confirm(self.test, &frame, self.significance, stopping))?;
        Ok(report.ok().and_then(|report| report.p_value).unwrap_or(1.0))
    }

    /// The columns of a model, or if a test on the available rows cannot take them all, the first of them
    /// and the fitted values.
    fn given(
        &self,
        model: &Model,
        partner: Option<usize>,
        rows: usize,
    ) -> Result<Vec<Series<'_>>, Error> {
        let mut all = Vec::new();
        for &column in partner.iter().chain(&model.columns) {
            all.extend(self.candidates[column].series.with_gaps_as_values()?);
        }
        let (wanted, mut cells) = (all.len(), 1);
        all.retain(|series| {
            let with_it = cells * if series.is_categorical() { series.distinct() } else { 1 };
            let fits = with_it * ROWS_A_CELL <= rows;
            cells = if fits { with_it } else { cells };
            fits
        });
        let most = (rows / ROWS_A_GIVEN).clamp(2, MAX_GIVEN);
        if all.len() < wanted || wanted > most {
            let fitted: Vec<_> = model.fitted().into_iter().take(FITTED.min(most - 1)).collect();
            all.truncate(most - fitted.len());
            for values in fitted {
                all.push(Series::floats("fitted values", widen(&values))?);
            }
        }
        Ok(all)
    }
}
