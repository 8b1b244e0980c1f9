//! The rows of some series at even steps of time.

use depmeter_measure::{Error, Frame, Series};

use crate::rows::ticks;

/// With fewer, no lag can be told from chance.
pub(super) const LEAST_TIMES: usize = 20;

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
/// Rows of one unit and one time share a place.
#[derive(Clone, Debug)]
pub struct Grid {
    pub(super) places: Vec<usize>,
    /// Whether any rows share one.
    pub(super) is_crowded: bool,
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
    /// If there are fewer than 20 times, or `max_lag` is more than half of them.
    pub fn new(
        frame: &Frame<'_>,
        clock: Option<&Series<'_>>,
        max_lag: Option<usize>,
    ) -> Result<Self, Error> {
        let structure = frame.structure();
        let times = match clock.filter(|clock| clock.rows() == frame.rows()) {
            Some(clock) => carried(clock),
            None => structure.ticks(frame.rows()).iter().copied().map(f64::from).collect(),
        };
        let unit = |row: usize| structure.units().map(|units| units[row]);
        // The first row of each time of each unit. From here on, only those count.
        let is_first =
            |row: usize| row == 0 || times[row] != times[row - 1] || unit(row) != unit(row - 1);
        let firsts = Vec::from_iter((0..frame.rows()).filter(|&row| is_first(row)));
        let (rows, times) = (firsts.len(), Vec::from_iter(firsts.iter().map(|&row| times[row])));
        if rows < LEAST_TIMES {
            return Err(Error::TooFewRows { needed: LEAST_TIMES, found: rows });
        }
        let is_new_unit = |row: usize| unit(firsts[row]) != unit(firsts[row - 1]);
        let apart: Vec<f64> = (1..rows)
            .filter(|&row| !is_new_unit(row))
            .map(|row| times[row] - times[row - 1])
            .collect();
        let median = ticks::quantile(&apart, 0.5);
        let is_regular = median.is_none_or(|median| ticks::is_regular(&apart, median));
        // On an uneven clock the steps are short, so that few rows must share one.
        let step = ticks::quantile(&apart, 0.25).filter(|_| !is_regular).or(median);
        let steps_a_row =
            median.zip(step).map_or(1, |(median, step)| (median / step).round() as usize);

        let of_units = firsts.chunk_by(|&a, &b| unit(a) == unit(b));
        let longest = structure.units().and(of_units.map(<[usize]>::len).max());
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
        let steps = if is_regular { ticks::steps } else { ticks::uneven_steps };
        let timed = places(step.map(|step| steps(&times, step)));
        let is_sparse = timed[rows - 1] > MAX_STEPS_A_ROW * rows;
        let (of_firsts, step) = if is_sparse { (places(None), None) } else { (timed, step) };
        let mut places = Vec::with_capacity(frame.rows());
        for (&end, place) in firsts[1..].iter().chain([&frame.rows()]).zip(of_firsts) {
            places.resize(end, place);
        }
        Ok(Self { places, is_crowded: rows < frame.rows(), reach, step })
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
        let cells = self.len().max(frame.rows()) as u64 * frame.series().len() as u64;
        Error::check_limit("cells", MAX_CELLS, cells, "use fewer columns or rows")
    }

    /// Two series of the grid's frame, where each row of y stands beside the x of `lag` steps before.
    ///
    /// # Errors
    ///
    /// If no rows meet at this lag.
    pub fn shifted(
        &self,
        [x, y]: [&Series<'_>; 2],
        lag: usize,
    ) -> Result<[Series<'static>; 2], Error> {
        let of_steps = self.median_rows(x);
        let (mut x_rows, mut y_rows) = (Vec::new(), Vec::new());
        for (row, place) in self.places.iter().enumerate() {
            if let Some(earlier) = place.checked_sub(lag).and_then(|step| of_steps[step]) {
                x_rows.push(earlier);
                y_rows.push(row as u32);
            }
        }
        if x_rows.is_empty() {
            return Err(Error::undefined("no rows meet at this lag"));
        }
        Ok([x.gathered(&x_rows), y.gathered(&y_rows)])
    }

    /// At each step, the row that has the median of a series there.
    pub(super) fn median_rows(&self, series: &Series<'_>) -> Vec<Option<u32>> {
        let (mut counts, mut medians) = (vec![0; self.len()], vec![None; self.len()]);
        let order = series.column().ranking().order();
        let present = || order.iter().filter(|&&row| series.has(row as usize));
        present().for_each(|&row| counts[self.places[row as usize]] += 1);
        // Counting down by two, the median is the last row that finds some left.
        for &row in present() {
            let place = self.places[row as usize];
            if counts[place] > 0 {
                (medians[place], counts[place]) = (Some(row), counts[place] - 2);
            }
        }
        medians
    }

    pub(super) fn len(&self) -> usize {
        self.places[self.places.len() - 1] + 1
    }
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
