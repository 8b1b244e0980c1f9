//! A period that the clock does not give, from the first feature of the longest series.

use std::ops::Range;
use std::slice::from_ref;

use depmeter_regress::lanes::{FeatureRows, Lanes};
use depmeter_sample::Weights;

use crate::cycles::CLIP;
use crate::timeline::{PLANNER, Timeline, lagged_sums};

/// A period is sought in this many steps, where it must fit `LEAST_FITS` times. It is at most a year of days.
pub(crate) const SEARCHED_STEPS: usize = 2048;
const LEAST_FITS: usize = 4;
const MAX_PERIOD: usize = 370;

/// The autocorrelations at so many multiples of a period show it from this many standard errors.
const MULTIPLES: usize = 6;
const CLEAR: f32 = 3.8;

/// A frequency is compared with this many others on each side. It stands out if it has `PEAK` times their mean power,
/// which chance does to fewer than one series in a hundred.
const NEIGHBOURS: usize = 8;
const PEAK: f32 = 25.0;

/// The spectrum has at least this many points for each frequency that the series can tell apart.
const PADDING: usize = 16;

/// The rows that are searched, and the ticks that they span.
fn searched(timeline: &Timeline) -> Option<(Range<usize>, usize)> {
    let series = timeline.series.iter().max_by_key(|series| series.len())?;
    let ticks = &timeline.ticks[series.clone()];
    let count = ticks.partition_point(|tick| ((tick - ticks[0]) as usize) < SEARCHED_STEPS);
    Some((series.start..series.start + count, (ticks[count - 1] - ticks[0]) as usize + 1))
}

/// A whole number of ticks after which the steps repeat. The steps of any smooth series resemble each other, but only
/// with a cycle do they differ after half a turn.
pub(crate) fn of_steps(features: &FeatureRows, timeline: &Timeline) -> Option<f64> {
    let (rows, span) = searched(timeline)?;
    let (ticks, values) = (&timeline.ticks[rows.clone()], &features.rows[rows]);
    let mut steps = FeatureRows { rows: vec![Lanes::default(); ticks.len()], count: 1 };
    for row in (1..ticks.len()).filter(|&row| ticks[row] == ticks[row - 1] + 1) {
        steps.rows[row][0] = values[row][0] - values[row - 1][0];
    }
    steps.clip(CLIP);
    let steps = steps.standardised(&Weights::equal(ticks.len()));
    let sums = lagged_sums(&steps.rows, ticks, from_ref(&(0..ticks.len())), 1);

    let longest = (span / 2).min(MAX_PERIOD);
    // In standard errors. A sum holds each pair twice.
    let evidence = |period: usize, early: usize| {
        let count = (longest / period).min(MULTIPLES);
        let sum: f32 = (1..=count).map(|multiple| sums[multiple * period - early][0]).sum();
        sum / 2.0 / ((count * ticks.len()) as f32).sqrt()
    };
    let (mut best, mut highest) = (None, CLEAR);
    for period in 2..=longest.min(span / LEAST_FITS) {
        let at_turn = evidence(period, 0);
        if at_turn > highest && at_turn - evidence(period, period / 2) > CLEAR * 2_f32.sqrt() {
            (best, highest) = (Some(period as f64), at_turn);
        }
    }
    best
}

/// The period of the highest peak of the periodogram that stands out from its neighbours (Whittle, 1952). That finds
/// a smooth cycle under noise, and one that takes no whole number of ticks.
pub(crate) fn of_spectrum(features: &FeatureRows, timeline: &Timeline) -> Option<f64> {
    let (rows, span) = searched(timeline)?;
    let size = PADDING * span.next_power_of_two();
    let transform = PLANNER.with_borrow_mut(|planner| planner.plan_fft_forward(size));
    let (mut grid, mut spectrum) = (transform.make_input_vec(), transform.make_output_vec());
    for row in rows.clone() {
        grid[(timeline.ticks[row] - timeline.ticks[rows.start]) as usize] += features.rows[row][0];
    }
    transform.process(&mut grid, &mut spectrum).ok()?;
    let (powers, apart) =
        (Vec::from_iter(spectrum.iter().map(|wave| wave.norm_sqr())), size / span);
    let stands_out = |&peak: &usize| {
        let mut sides = Vec::with_capacity(2 * NEIGHBOURS);
        // The nearest frequency on each side is a part of the peak.
        for distance in (2..NEIGHBOURS + 2).map(|steps| steps * apart) {
            sides.extend(
                [peak.wrapping_sub(distance), peak + distance]
                    .iter()
                    .flat_map(|&side| powers.get(side)),
            );
        }
        sides.len() > NEIGHBOURS
            && powers[peak] * sides.len() as f32 > PEAK * sides.iter().sum::<f32>()
    };
    let is_peak = |&place: &usize| powers[place] > powers[place - 1].max(powers[place + 1]);
    let peaks = (LEAST_FITS * apart..size / 3).filter(is_peak).filter(stands_out);
    Some(size as f64 / peaks.max_by(|&a, &b| powers[a].total_cmp(&powers[b]))? as f64)
}
