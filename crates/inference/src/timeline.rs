//! The rows of some series in time, and the sums of their products at every lag.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::Range;
use std::slice::from_ref;

use depmeter_regress::lanes::{Lanes, minus, plus};
use depmeter_sample::Rows;
use itertools::Itertools;
use realfft::RealFftPlanner;

/// Long gaps are cut until there are no more steps than this for each row.
const STEPS_A_ROW: usize = 4;

/// A transform costs about this many products for each step of a series.
const TRANSFORM_COST: usize = 100;

thread_local!(pub(crate) static PLANNER: RefCell<RealFftPlanner<f32>> = RefCell::default());

pub(crate) struct Timeline {
    /// The rows of each series.
    pub(crate) series: Vec<Range<usize>>,
    /// The tick of each row, from 0.
    pub(crate) ticks: Vec<u32>,
    /// The step of each row, on a grid whose steps are the usual distance between two rows.
    pub(crate) steps: Vec<u32>,
    /// The number of steps.
    pub(crate) span: usize,
    /// The number of ticks at which a series has a row, summed over the series.
    pub(crate) stamps: usize,
}

impl Timeline {
    pub(crate) fn new(rows: &Rows, count: usize) -> Self {
        let ticks = rows.ticks(count);
        let first = ticks.iter().copied().min().unwrap_or(0);
        let ticks = Vec::from_iter(ticks.iter().map(|tick| tick - first));
        // Where time runs backwards, another series begins.
        let (mut series, mut start, mut gaps) = (Vec::new(), 0, Vec::new());
        for unit in rows.series(count) {
            for run in ticks[unit].chunk_by(u32::le) {
                series.push(start..start + run.len());
                start += run.len();
                gaps.extend(run.windows(2).map(|pair| pair[1] - pair[0]).filter(|&gap| gap > 0));
            }
        }
        let (middle, stamps) = (gaps.len() / 2, gaps.len() + series.len());
        let usual = if gaps.is_empty() { 1 } else { *gaps.select_nth_unstable(middle).1 };
        let steps = with_gaps_cut(ticks.iter().map(|tick| tick / usual).collect());
        let span = steps.iter().max().map_or(0, |&last| last as usize + 1);
        Self { series, ticks, steps, span, stamps }
    }

    /// Whether a row is the last of its series at its tick.
    #[inline(always)]
    pub(crate) fn ends_stamp(&self, row: usize, series: &Range<usize>) -> bool {
        row + 1 == series.end || self.ticks[row + 1] != self.ticks[row]
    }

    /// The rows of a series at each of its ticks.
    pub(crate) fn stamps_of(&self, series: &Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let mut end = series.start;
        self.ticks[series.clone()].chunk_by(u32::eq).map(move |rows| {
            end += rows.len();
            end - rows.len()..end
        })
    }

    /// The sums of products over all ordered pairs of rows that lie 0, 1, 2, … steps apart: first within a series,
    /// and then, if there are several, from one to another. At the lag 0 each row also meets itself.
    pub(crate) fn lagged_sums(&self, rows: &[Lanes], lanes: usize) -> Vec<Lanes> {
        let mut within = lagged_sums(rows, &self.steps, &self.series, lanes);
        within.resize(self.span, Lanes::default());
        if self.series.len() > 1 {
            let all = lagged_sums(rows, &self.steps, from_ref(&(0..rows.len())), lanes);
            let across = Vec::from_iter(all.iter().zip(&within).map(|(all, own)| minus(*all, own)));
            within.extend(across);
        }
        within
    }
}

fn with_gaps_cut(steps: Vec<u32>) -> Vec<u32> {
    let (most, last) = (STEPS_A_ROW * steps.len(), steps.iter().copied().max().unwrap_or(0));
    if last as usize <= most {
        return steps;
    }
    let mut filled = steps.clone();
    filled.sort_unstable();
    filled.dedup();
    let gaps = || filled.windows(2).map(|pair| pair[1] - pair[0]);
    let mut longest = last;
    while gaps().map(|gap| gap.min(longest) as usize).sum::<usize>() > most {
        longest /= 2;
    }
    let mut places = vec![0];
    for gap in gaps() {
        places.push(places[places.len() - 1] + gap.min(longest));
    }
    steps.iter().map(|step| places[filled.partition_point(|earlier| earlier < step)]).collect()
}

/// The rows of one series, with their steps and the first of those.
struct Stretch<'s> {
    rows: &'s [Lanes],
    steps: &'s [u32],
    first: u32,
}

/// The sums of products within some series, up to the longest lag in any. A short series is summed pair by pair.
pub fn lagged_sums(
    rows: &[Lanes],
    steps: &[u32],
    all_series: &[Range<usize>],
    lanes: usize,
) -> Vec<Lanes> {
    let (mut sums, mut by_size) = (Vec::new(), BTreeMap::<usize, Vec<Stretch<'_>>>::new());
    for series in all_series {
        let (rows, steps) = (&rows[series.clone()], &steps[series.clone()]);
        let Some((&first, &last)) = steps.iter().minmax().into_option() else { continue };
        let span = (last - first) as usize + 1;
        sums.resize(span.max(sums.len()), Lanes::default());
        if rows.len() * rows.len() <= TRANSFORM_COST * span {
            add_pair_by_pair(rows, steps, &mut sums);
        } else {
            // With twice the span, no lag wraps round.
            let size = (2 * span).next_multiple_of((span / 4).max(2).next_power_of_two());
            by_size.entry(size).or_default().push(Stretch { rows, steps, first });
        }
    }
    for (size, stretches) in by_size {
        add_by_transform(&stretches, size, lanes, &mut sums);
    }
    sums
}

/// By the Wiener–Khinchin theorem. The power spectra add up, so all series share one inverse transform.
fn add_by_transform(stretches: &[Stretch<'_>], size: usize, lanes: usize, sums: &mut [Lanes]) {
    let (forward, inverse) = PLANNER.with_borrow_mut(|planner| {
        (planner.plan_fft_forward(size), planner.plan_fft_inverse(size))
    });
    let (mut grid, mut spectrum) = (forward.make_input_vec(), forward.make_output_vec());
    let (mut powers, mut scratch) = (spectrum.clone(), forward.make_scratch_vec());
    for lane in 0..lanes {
        powers.fill(0.0.into());
        for Stretch { rows, steps, first } in stretches {
            grid.fill(0.0);
            for (row, step) in rows.iter().zip(*steps) {
                grid[(step - first) as usize] += row[lane];
            }
            forward
                .process_with_scratch(&mut grid, &mut spectrum, &mut scratch)
                .expect("the buffers are the plan's own");
            for (power, wave) in powers.iter_mut().zip(&spectrum) {
                power.re += wave.norm_sqr() * (2.0 / size as f32);
            }
        }
        inverse.process(&mut powers, &mut grid).expect("a power spectrum is real");
        grid[0] /= 2.0;
        for (sums, sum) in sums.iter_mut().zip(&grid[..size / 2]) {
            sums[lane] += sum;
        }
    }
}

fn add_pair_by_pair(rows: &[Lanes], steps: &[u32], sums: &mut [Lanes]) {
    depmeter_simd::vectorize!(_simd => for (place, (row, &step)) in rows.iter().zip(steps).enumerate() {
        sums[0] = plus(sums[0], &row.map(|value| value * value));
        for (earlier, &earlier_step) in rows[..place].iter().zip(steps) {
            let sums = &mut sums[step.abs_diff(earlier_step) as usize];
            *sums = std::array::from_fn(|lane| sums[lane] + 2.0 * row[lane] * earlier[lane]);
        }
    });
}
