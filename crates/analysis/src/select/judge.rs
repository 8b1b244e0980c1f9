//! Whether a column that passes the screen really adds something. Where the model misses part of
//! what the chosen columns do, any column that follows them seems to; the conditional test is not
//! misled by that.

use depmeter_measure::{
    DEFAULT_SEED, Error, Frame, PairMeasure, Random, Series, Significance, Structure,
};

use super::candidate::Candidate;
use super::model::Model;
use crate::confirm::confirm;

/// The conditional test takes so many given columns, and has little power with fewer rows for each.
const MAX_GIVEN: usize = 10;
const ROWS_A_GIVEN: usize = 25;

/// Each combination of given categories needs so many rows.
const ROWS_A_CELL: usize = 8;

/// The fitted values of so many of a target's categories stand in for columns that do not fit.
const FITTED: usize = 2;

/// The conditional test tells only so many categories apart.
const FEW_CATEGORIES: usize = 8;

/// A flag is rare with at most so many rows of one value. It follows a column at this level.
const RARE_ROWS: usize = 20;
const FOLLOWS: f64 = 0.02;

pub(super) struct Judge<'j, T> {
    pub(super) test: &'j T,
    pub(super) candidates: &'j [Candidate<'j>],
    pub(super) target: usize,
    pub(super) structure: Structure,
    pub(super) significance: Significance<'j>,
    /// A p-value below this needs no more rows.
    pub(super) settled: f64,
}

impl<T: PairMeasure> Judge<'_, T> {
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
        let has_given = !model.columns.is_empty() || partner.is_some();
        if has_given && candidate.is_categorical() && candidate.cells.sizes.len() > FEW_CATEGORIES {
            parts.insert(0, encoded(candidate, model)?);
        }
        let (count, mut least) = (parts.len() as f64, 1.0_f64);
        for part in parts {
            let given = self.given(model, partner, part.count())?;
            let target = self.candidates[self.target].series.clone();
            let columns = if partner.is_none() && self.is_lone_flag(&part, &given)? {
                let left = Series::floats(target.name(), model.residuals[0].clone())?;
                vec![part, left.with_memory(target.memory())]
            } else {
                [vec![part, target], given].concat()
            };
            least = least.min(count * self.confirm(columns)?);
            if least <= self.settled {
                break;
            }
        }
        Ok(least)
    }

    fn confirm(&self, columns: Vec<Series<'_>>) -> Result<f64, Error> {
        let frame = Frame::new(columns)?.structured(self.structure.clone())?;
        let report = confirm(self.test, &frame, self.significance, self.settled)?;
        Ok(report.and_then(|report| report.p_value).unwrap_or(1.0))
    }

    /// Whether a column is a rare flag that follows none of the given. The conditional test takes its
    /// variance from the flag's few rows, and so could never reject; a plain test of the residuals can,
    /// and holds for such a column.
    fn is_lone_flag(&self, column: &Series<'_>, given: &[Series<'_>]) -> Result<bool, Error> {
        let Some(first) = (0..column.rows()).find_map(|row| column.number(row)) else {
            return Ok(false);
        };
        let alike = (0..column.rows()).filter(|&row| column.number(row) == Some(first)).count();
        if given.is_empty()
            || alike.min(column.count() - alike) > RARE_ROWS
            || column.distinct() != 2
        {
            return Ok(false);
        }
        for other in given {
            if self.confirm(vec![column.clone(), other.clone()])? * given.len() as f64 <= FOLLOWS {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The columns of a model, or if a test on so many rows cannot take them all, the first of them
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
            let fitted: Vec<_> = model.fitted().take(FITTED.min(most - 1)).collect();
            all.truncate(most - fitted.len());
            for values in fitted {
                all.push(Series::floats("fitted values", values)?);
            }
        }
        Ok(all)
    }
}

/// Many categories as one number: the mean residual of each on a random half of the rows. It has
/// values on the other half alone, where it owes nothing to the target's own noise.
fn encoded(candidate: &Candidate<'_>, model: &Model) -> Result<Series<'static>, Error> {
    let mut random = Random::new(DEFAULT_SEED, "encoded half", 0);
    let is_held_out: Vec<bool> = (0..model.rows()).map(|_| random.uniform() < 0.5).collect();
    let mut learnt = model.residuals[0].clone();
    for (residual, &is_held_out) in learnt.iter_mut().zip(&is_held_out) {
        *residual *= f64::from(!is_held_out);
    }
    let means = candidate.cells.means(&learnt);
    let value = |(&code, &is_held_out): (&u32, &bool)| {
        if is_held_out { means[code as usize] } else { f64::NAN }
    };
    let values: Vec<f64> = candidate.cells.codes.iter().zip(&is_held_out).map(value).collect();
    Ok(Series::floats(candidate.series.name(), values)?.with_memory(candidate.series.memory()))
}
