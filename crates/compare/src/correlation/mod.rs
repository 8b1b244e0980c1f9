//! Coefficients of values and of ranks that need one pass, and no fitting.

mod canonical;
mod interval;
mod kendall;
mod moments;
mod multivariate;
mod partial;
mod pearson;
mod spearman;
mod xi;

use depmeter_measure::{Null, Report, Test};
use depmeter_stattests::tails;

pub use canonical::CanonicalCorrelation;
pub use kendall::Kendall;
pub use multivariate::MultivariateSpearman;
pub use pearson::Pearson;
pub use spearman::Spearman;
pub use xi::Xi;

/// Student's two-sided test of a correlation.
fn student_test(report: Report) -> Test {
    let (correlation, rows) = (report.score, report.n);
    let p_value = if rows == 2 {
        1.0
    } else if correlation.abs() < 1.0 {
        tails::correlation(correlation, rows as f64 - 2.0)
    } else {
        // The formula gives 0, but two of the n! arrangements can lie on a line.
        2.0 * (-libm::lgamma(rows as f64 + 1.0)).exp()
    };
    report.tested(p_value, Null::Formula)
}
