//! The terms of time that any series may follow.

use depmeter_regress::lanes::{FeatureRows, Lanes};
use depmeter_sample::Weights;

use crate::timeline::Timeline;

/// A trend is a cubic in time, or has one term for every `STEPS_A_TERM` steps if that is fewer.
pub(crate) const DEGREE: usize = 3;
const STEPS_A_TERM: usize = 7;

/// Orthonormal: a line and further polynomials of time, and then the gap before each row. After a long gap every
/// series has moved far, and at its start none has a past. Either would link their innovations.
pub(crate) fn terms(timeline: &Timeline) -> FeatureRows {
    let degree = (timeline.span / STEPS_A_TERM).clamp(1, DEGREE);
    let last = timeline.ticks.iter().copied().max().unwrap_or(0).max(1);
    let usual_gap = (f64::from(last) / timeline.span as f64) as f32;
    let is_panel = timeline.series.len() > 1;
    let mut rows = Vec::with_capacity(timeline.ticks.len());
    for series in &timeline.series {
        let (mut gap, mut earlier_stamps) = (None, 0);
        for row in series.clone() {
            let tick = timeline.ticks[row];
            if row > series.start && timeline.ends_stamp(row - 1, series) {
                gap = Some((tick - timeline.ticks[row - 1]) as f32 / usual_gap);
                earlier_stamps += 1;
            }
            let mut terms = Lanes::default();
            let time = (2.0 * f64::from(tick) / f64::from(last) - 1.0) as f32;
            for (power, term) in terms[..degree].iter_mut().enumerate() {
                *term = time.powi(power as i32 + 1);
            }
            let gap = gap.unwrap_or(1.0);
            terms[DEGREE] = gap.min(20.0) - 1.0;
            terms[DEGREE + 1] = (gap - 1.0) / (gap + 1.0);
            terms[DEGREE + 2] = f32::from(is_panel && earlier_stamps == 0);
            terms[DEGREE + 3] = f32::from(is_panel && earlier_stamps == 1);
            rows.push(terms);
        }
    }
    let weights = Weights::equal(rows.len());
    FeatureRows { rows, count: DEGREE + 4 }.orthonormal(&weights)
}
