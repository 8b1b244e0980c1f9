//! The classical partial correlation.

use depmeter_cca::{Basis, DEFAULT_TOLERANCE, Factor};
use depmeter_measure::{Column, Error, Sample, Sign, Structure, Test};
use depmeter_stattests::tails;
use ndarray::s;

use super::interval::with_interval;
use super::student_test;

/// The most given numbers and categories. Each category is a column of the regression.
pub(super) const MAX_TERMS: u64 = 1000;

/// The given columns explain a column if the F test of their fit rejects at this level.
const EXPLAINED_LEVEL: f64 = 1e-3;

/// The correlation of what a linear regression on the given columns leaves of x and of y. `values`
/// gives a column's numbers, and `noise` the textbook variance of the coefficient on Fisher's scale.
pub(super) fn test(
    [x, y]: [&Sample<'_>; 2],
    given: &Sample<'_>,
    values: impl Fn(&Column<'_>) -> Result<Vec<f64>, Error>,
    noise: fn(f64) -> f64,
) -> Result<Test, Error> {
    let pair = x.require_one_column()?.join(y.require_one_column()?)?;
    pair.require_ranks(4)?;
    let rows = pair.join(given)?.rows();
    let mut numbers = Vec::new();
    let mut categories = Vec::new();
    for column in given.columns() {
        let ranking = column.ranking();
        if column.is_categorical() {
            let rank = |value: std::ops::Range<usize>| {
                (ranking.doubled_ranks(), (value.start + value.end + 1) as u32)
            };
            categories.extend(ranking.groups().skip(1).map(rank));
        } else {
            numbers.push(values(column)?);
        }
    }
    let terms = numbers.len() + categories.len();
    Error::check_limit("given columns and categories", MAX_TERMS, terms as u64, "give fewer")?;
    numbers.extend([values(pair.column(0))?, values(pair.column(1))?]);

    let Ok(factor) = Factor::accumulate(rows, terms + 2, |rows, block| {
        let mut columns = block.chunks_exact_mut(rows.len());
        for (&(ranks, own), target) in categories.iter().zip(&mut columns) {
            target
                .iter_mut()
                .zip(&ranks[rows.clone()])
                .for_each(|(target, &rank)| *target = f64::from(rank == own));
        }
        numbers
            .iter()
            .zip(columns)
            .for_each(|(values, target)| target.copy_from_slice(&values[rows.clone()]));
        Ok::<_, std::convert::Infallible>(())
    });
    let coordinates = factor.coordinates();
    let basis = Basis::new(coordinates.slice(s![.., ..terms]), DEFAULT_TOLERANCE);
    pair.require_rows(basis.kept.len() + 4)?;
    let (mut residuals, mut is_explained) = (Vec::new(), false);
    for side in 0..2 {
        let centred = coordinates.slice(s![1.., terms + side]);
        let residual = &centred - &basis.vectors.dot(&basis.vectors.t().dot(&centred));
        let norm = residual.dot(&residual).sqrt();
        if norm <= DEFAULT_TOLERANCE * centred.dot(&centred).sqrt() {
            return Err(Error::Determined { column: pair.column(side).name().to_owned() });
        }
        let (share, count) = (1.0 - norm * norm / centred.dot(&centred), basis.kept.len() as f64);
        is_explained |= count > 0.0
            && tails::explained(share.max(0.0), count, rows as f64 - 1.0 - count) < EXPLAINED_LEVEL;
        residuals.push(residual / norm);
    }
    let (r, left) = (residuals[0].dot(&residuals[1]).clamp(-1.0, 1.0), rows - basis.kept.len());
    let mut test = student_test(with_interval(r, left, noise(r), left as f64 - 3.0));
    test.n = rows;
    if *pair.structure() == Structure::Independent {
        return Ok(test);
    }
    let of_rows = |side: usize| {
        let weights =
            basis.weights.dot(&basis.vectors.t().dot(&coordinates.slice(s![1.., terms + side])));
        let fitted = |row: usize| {
            let indicators = categories.iter().map(|&(ranks, own)| f64::from(ranks[row] == own));
            indicators
                .chain(numbers.iter().map(|values| values[row]))
                .zip(&weights)
                .map(|(value, weight)| value * weight)
                .sum::<f64>()
        };
        [Vec::from_iter((0..rows).map(|row| numbers[numbers.len() - 2 + side][row] - fitted(row)))]
    };
    let numbers: Vec<&[f64]> = numbers.iter().map(Vec::as_slice).collect();
    let (given, values) = numbers.split_at(numbers.len() - 2);
    let fit = depmeter_inference::Conditional {
        columns: [pair.column(0), pair.column(1)],
        values: [values[0], values[1]],
        residuals: [&of_rows(0), &of_rows(1)],
        given,
        is_explained,
    };
    Ok(test.allowing(fit.test(pair.structure()), Sign::Signed))
}
