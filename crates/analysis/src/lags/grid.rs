//! The rows of some series at even steps of time.

use depmeter_measure::{Error, Frame, Series};

use crate::rows::clock;

/// The steps times the series, which take about 4 GB.
const MAX_CELLS: u64 = 60_000_000;

/// A clock with this many steps for each row is too full of gaps to count lags by.
const MAX_STEPS_A_ROW: usize = 20;

/// The longest lag is at least the first, if the rows allow. It covers the clock's shortest cycle if that is no
/// longer than the second.
const USUAL_REACH: usize = 20;
const LONGEST_CYCLE: f64 = 400.0;

/// It is no more than this part of a single series, or the second of a unit's.
const SERIES_PARTS: usize = 5;
const UNIT_PARTS: usize = 3;

/// The place of each row on a grid that has room for the clock's gaps, and between two units more than any lag.
#[derive(Clone, Debug)]
pub struct Grid {
    pub(super) places: Vec<usize>,
    reach: usize,
    step: Option<f64>,
}

impl Grid {
    /// For a frame whose rows are in the order of time, within its groups if it has any. The times are those of
    /// the `clock`, or else of its structure. `max_lag` is the longest lag. By default that is 20 steps or one cycle
    /// of the clock, but at most a fifth of the rows.
    ///
    /// # Errors
    ///
    /// If there are fewer than 20 rows, or `max_lag` is more than half of them.
    pub fn new(
        frame: &Frame<'_>,
        clock: Option<&Series<'_>>,
        max_lag: Option<usize>,
    ) -> Result<Self, Error> {
        let (rows, structure) = (frame.rows(), frame.structure());
        frame.filled().require_rows(20)?;
        let is_new_unit =
            |row: usize| structure.codes().is_some_and(|codes| codes[row] != codes[row - 1]);
        let of_structure =
            structure.times().map(|times| times.iter().copied().map(f64::from).collect());
        let times = clock
            .filter(|clock| clock.rows() == rows)
            .map(carried)
            .or(of_structure)
            .unwrap_or_else(|| (0..rows).map(|row| row as f64).collect());
        let apart: Vec<f64> = (1..rows)
            .filter(|&row| !is_new_unit(row))
            .map(|row| times[row] - times[row - 1])
            .collect();
        let median = clock::quantile(&apart, 0.5);
        let is_regular = median.is_none_or(|median| clock::is_regular(&apart, median));
        // On an uneven clock the steps are short, so that few rows must share one.
        let step = clock::quantile(&apart, 0.25).filter(|_| !is_regular).or(median);
        let steps_a_row =
            median.zip(step).map_or(1, |(median, step)| (median / step).round() as usize);

        let longest = structure
            .codes()
            .map(|codes| codes.chunk_by(u32::eq).map(<[u32]>::len).max().unwrap_or(0));
        let cycle = structure
            .calendar()
            .periods()
            .next()
            .zip(step)
            .map(|((_, period), step)| period / step);
        let usual = (USUAL_REACH * steps_a_row.min(MAX_STEPS_A_ROW)).max(
            cycle.filter(|&cycle| cycle <= LONGEST_CYCLE).map_or(0, |cycle| cycle.ceil() as usize),
        );
        let reach = max_lag.unwrap_or(
            usual
                .min(rows / SERIES_PARTS)
                .min(longest.map_or(usual, |longest| (longest / UNIT_PARTS).max(1))),
        );
        Error::check_range("the longest lag", 0..=rows / 2, reach)?;

        let places = |steps: Option<Vec<usize>>| {
            let mut places = vec![0];
            for row in 1..rows {
                let own = steps.as_ref().map_or(1, |steps| steps[row - 1]);
                places.push(
                    places[row - 1] + if is_new_unit(row) { reach + 1 } else { own.min(reach + 1) },
                );
            }
            places
        };
        let steps = if is_regular { clock::steps } else { uneven_steps };
        let timed = places(step.map(|step| steps(&times, step)));
        Ok(match timed[rows - 1] > MAX_STEPS_A_ROW * rows {
            true => Self { places: places(None), reach, step: None },
            false => Self { places: timed, reach, step },
        })
    }

    /// The longest lag.
    pub fn reach(&self) -> usize {
        self.reach
    }

    /// The ticks of the clock in one step, unless the steps are just rows.
    pub fn step(&self) -> Option<f64> {
        self.step
    }

    pub(super) fn check_cells(&self, frame: &Frame<'_>) -> Result<(), Error> {
        let cells = self.len() as u64 * frame.series().len() as u64;
        Error::check_limit("cells", MAX_CELLS, cells, "use fewer columns or rows")
    }

    pub(super) fn len(&self) -> usize {
        self.places[self.places.len() - 1] + 1
    }
}

/// The steps from each time to the next, at least 1. What one loses by rounding is made up by the following ones,
/// so that a count of steps stays true to the time.
fn uneven_steps(times: &[f64], step: f64) -> Vec<usize> {
    let (mut steps, mut owed) = (Vec::new(), 0.0);
    for pair in times.windows(2) {
        // A new unit starts the clock again.
        let due = if pair[1] < pair[0] { 1.0 } else { owed + (pair[1] - pair[0]) / step };
        steps.push(due.round().max(1.0) as usize);
        owed = due - due.round().max(1.0);
    }
    steps
}

/// The times, where a gap has that of the row before it.
fn carried(clock: &Series<'_>) -> Vec<f64> {
    let mut last = (0..clock.rows()).find_map(|row| clock.number(row)).unwrap_or(0.0);
    let carry = |row: usize| {
        last = clock.number(row).unwrap_or(last);
        last
    };
    (0..clock.rows()).map(carry).collect()
}
