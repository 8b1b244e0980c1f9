//! One test for rows that are related in any way: by time, by groups, by place, as copies, or through their
//! weights. It serves every measure and every question, and a measure's own test must reject too.
//!
//! It correlates each feature of x with each of y. If the two are independent, such a correlation has the variance
//! V/n, where V = 1 + Σ (pairs / n)·ρx·ρy. The sum runs over classes of pairs of rows: those in one group, those a
//! number of steps apart, and those at some distance. ρ is a feature's autocorrelation over such a class. In
//! independent rows V is 1.
//!
//! 1. A [`RowDesign`] holds the classes, the clusters and the terms of time that some
//!    [`Rows`](depmeter_sample::Rows) give.
//! 2. [`Prepared`] turns one side into two [`View`]s: its levels, and its innovations, which are what its groups,
//!    its trend, its cycles and its own past leave.
//! 3. [`RowDesign::test`] tests the correlations of each kind of view, and combines the two.
//!
//! Questions differ only in the features that they hand in: those of a column, of [`Residuals`], of products or
//! of lags. [`RowDesign::uncertainty`] gives the same variances for a difference of means.
//!
//! ```
//! use depmeter_inference::{Prepared, RowDesign};
//! use depmeter_sample::{Column, Rows};
//!
//! // Running totals have the same ranks, whether or not their steps are linked.
//! let total = |pace: f64, own: f64| {
//!     let step = |day: u32| 3.0 + (pace * f64::from(day * day)).sin() + (own * f64::from(day * day)).sin();
//!     Column::floats("total", Vec::from_iter((1..=365).map(|days| (0..days).map(step).sum::<f64>())))
//! };
//! let design = RowDesign::new(&Rows::ordered(), 365);
//! let p_value = |x: &Column<'_>, y: &Column<'_>| {
//!     design.test_columns([x, y], [&Prepared::new(x, &design), &Prepared::new(y, &design)]).p_value
//! };
//! assert!(p_value(&total(1.0, 2.3)?, &total(1.0, 0.7)?) < 1e-6);
//! assert!(p_value(&total(1.0, 2.3)?, &total(3.1, 0.7)?) > 0.01);
//! # Ok::<(), depmeter_sample::Error>(())
//! ```

mod autoregression;
mod clusters;
mod course;
mod cycles;
mod design;
mod period;
mod places;
mod prepared;
mod robust;
mod score_test;
mod sets;
mod slopes;
mod time_test;
mod timeline;
mod trend;
mod uncertainty;
mod view;

pub use autoregression::past;
pub use clusters::LEAST_CLUSTERS;
pub use depmeter_sample::{Common, RobustTest};
pub use design::RowDesign;
pub use prepared::{Prepared, Residuals};
pub use robust::Comparison;
pub use sets::of_samples;
#[doc(hidden)]
pub use timeline::lagged_sums;
pub use uncertainty::{LinearEstimate, Uncertainty};
pub use view::View;
