//! Does a link differ between segments of the rows?
//!
//! 1. [`binned`] ranks each column within each segment, so that no shift or monotone change shows.
//! 2. [`table`] counts each segment's rows by their two bins, and correlates the features of those.
//! 3. [`estimates`] finds how those correlations vary, from the [`influence`] of each cell.
//! 4. [`difference`] compares them, and [`apart`] finds the segments that are unlike the others.

mod apart;
mod binned;
mod difference;
mod estimates;
mod influence;
mod table;

use std::collections::HashSet;
use std::sync::OnceLock;

use depmeter_inference::{LEAST_CLUSTERS, Prepared, RowDesign};
use depmeter_measure::{Error, Frame, Random, Sample};
use depmeter_sample::Stamps;
use itertools::Itertools;

use binned::Binned;
pub use difference::Difference;
use estimates::Estimates;
use table::Tables;

/// A segment with fewer observations of a pair is left out of its comparison.
const LEAST_ROWS: f64 = 20.0;

/// A stretch of a series holds this many effective rows, which makes its neighbours nearly independent.
const EFFECTIVE_ROWS_A_STRETCH: f64 = 4.0;

/// Compares the links of a frame between segments of its rows.
///
/// ```
/// use depmeter_analysis::{Frame, Segments, Series};
///
/// let noise = |pace: f64, row: u32| (pace * f64::from(row * row)).sin();
/// let column = |value: &dyn Fn(u32) -> f64| Series::floats("", Vec::from_iter((0..400).map(value)));
/// let turning = |row: u32| noise(2.3, row) + if row < 200 { noise(1.0, row) } else { -noise(1.0, row) };
/// let frame = Frame::new([column(&|row| noise(1.0, row))?, column(&turning)?])?;
/// let halves = Vec::from_iter((0..400).map(|row| Some(row / 200)));
/// let difference = Segments::new(&frame, &halves, 0).difference(0, 1)?;
/// assert!(difference.size > 1.0 && difference.p_value < 1e-9);
/// # Ok::<(), depmeter_measure::Error>(())
/// ```
pub struct Segments<'s> {
    frame: &'s Frame<'s>,
    codes: &'s [Option<u32>],
    count: usize,
    seed: u64,
    binned: Vec<OnceLock<Binned>>,
    /// For each series, the ticks of a stretch that outlasts its autocorrelation.
    memories: Vec<OnceLock<f64>>,
}

impl<'s> Segments<'s> {
    /// `codes` gives the segment of each row that has one, from 0.
    pub fn new(frame: &'s Frame<'s>, codes: &'s [Option<u32>], seed: u64) -> Self {
        let count = codes.iter().flatten().max().map_or(0, |&last| last as usize + 1);
        let columns = || frame.series().iter();
        let (binned, memories) = (
            columns().map(|_| OnceLock::new()).collect(),
            columns().map(|_| OnceLock::new()).collect(),
        );
        Self { frame, codes, count, seed, binned, memories }
    }

    /// How far the link of two columns differs between the segments.
    ///
    /// # Errors
    ///
    /// If an index is out of range, the codes are of other rows, or no valid test exists. That is [`Error::Constant`]
    /// for a column that is constant in a segment, and any other says why.
    pub fn difference(&self, x: usize, y: usize) -> Result<Difference, Error> {
        let tables = self.tables(x, y)?;
        Ok(difference::test(&tables, &self.estimates(&tables)))
    }

    /// The codes of the segments whose link is clearly unlike that of the median segment, the clearest first.
    ///
    /// # Errors
    ///
    /// As [`difference`](Self::difference).
    pub fn apart(&self, x: usize, y: usize) -> Result<Vec<u32>, Error> {
        let tables = self.tables(x, y)?;
        let rows = apart::find(&self.estimates(&tables));
        Ok(rows.into_iter().map(|row| tables.all[row].segment).collect())
    }

    fn estimates(&self, tables: &Tables) -> Estimates {
        Estimates::new(tables, &mut Random::new(self.seed, "segments", 0))
    }

    fn tables(&self, x: usize, y: usize) -> Result<Tables, Error> {
        self.frame.filled().select(&[x, y])?;
        if self.codes.len() != self.frame.rows() {
            let (expected, found) = (self.frame.rows(), self.codes.len());
            return Err(Error::UnequalLengths { column: "segments".to_owned(), expected, found });
        }
        // The names fix the order of the random draws, so that the order of the columns does not.
        let [x, y] = if self.frame.series()[x].name() <= self.frame.series()[y].name() {
            [x, y]
        } else {
            [y, x]
        };
        let sides = [x, y].map(|column| {
            self.binned[column]
                .get_or_init(|| Binned::new(&self.frame.series()[column], self.codes, self.count))
        });
        let units = self.units([x, y])?;
        Tables::new(sides, self.codes, self.frame.filled().weights(), units.as_deref())
            .map_err(|error| self.constant([x, y]).unwrap_or(error))
    }

    /// The error for a column of a pair that has one value throughout a segment which is long enough to compare.
    fn constant(&self, columns: [usize; 2]) -> Option<Error> {
        let [x, y] = columns.map(|column| &self.frame.series()[column]);
        let weights = self.frame.filled().weights();
        for series in [x, y] {
            let (mut sizes, mut first_rows) = (vec![0.0; self.count], vec![None; self.count]);
            let mut varies = vec![false; self.count];
            for row in (0..self.codes.len()).filter(|&row| x.has(row) && y.has(row)) {
                let Some(segment) = self.codes[row].map(|code| code as usize) else { continue };
                sizes[segment] += weights.of(row);
                varies[segment] |= !series.is_same(row, *first_rows[segment].get_or_insert(row));
            }
            if sizes.iter().zip(varies).any(|(&size, varies)| size >= LEAST_ROWS && !varies) {
                return Some(Error::Constant { column: series.name().to_owned() });
            }
        }
        None
    }

    /// The cluster or the stretch of time of each row, unless the rows are independent.
    fn units(&self, columns: [usize; 2]) -> Result<Option<Vec<u32>>, Error> {
        let structure = self.frame.structure();
        let [x, y] = columns.map(|column| self.frame.series()[column].autocorrelation());
        if structure.are_independent() || !x.matters(y) {
            return Ok(None);
        }
        match structure.units().map(|codes| (codes, self.units_of_segments(codes))) {
            Some((codes, counts)) if counts.iter().all(|&count| count >= LEAST_CLUSTERS) => {
                Ok(Some(codes.to_vec()))
            }
            _ if structure.are_ordered() => Ok(Some(self.stretches(columns))),
            // The groups are the segments, and within one the rows are alike in no further way.
            Some((_, counts)) if counts.iter().all(|&count| count <= 1) => Ok(None),
            groups => Ok(groups.map(|(codes, _)| codes.to_vec())),
        }
    }

    fn units_of_segments(&self, units: &[u32]) -> Vec<usize> {
        let mut seen = vec![HashSet::new(); self.count];
        for (segment, unit) in self.codes.iter().zip(units) {
            segment.map(|segment| seen[segment as usize].insert(unit));
        }
        seen.iter().map(HashSet::len).collect()
    }

    /// Stretches of time that outlast the shorter autocorrelation of two series.
    fn stretches(&self, columns: [usize; 2]) -> Vec<u32> {
        let [x, y] =
            columns.map(|column| *self.memories[column].get_or_init(|| self.memory(column)));
        let times = self.frame.structure().ticks(self.frame.rows());
        times.iter().map(|&time| (f64::from(time) / x.min(y)) as u32).collect()
    }

    /// Segments that share their times may be separate series, whose mixture hides how slow each is. So the largest
    /// is also looked at by itself.
    fn memory(&self, column: usize) -> f64 {
        let of_all = self.frame.complete(&[column]).map_or(1.0, |own| ticks_of_stretch(&own));
        if Stamps::of(self.frame.structure()).is_none() {
            return of_all;
        }
        let (series, counts) = (&self.frame.series()[column], self.codes.iter().flatten().counts());
        let largest =
            counts.into_iter().max_by_key(|&(code, count)| (count, code)).map(|(&code, _)| code);
        let keep = Vec::from_iter(
            (0..self.codes.len()).map(|row| series.has(row) && self.codes[row] == largest),
        );
        let own = self.frame.restricted(&[column], Some(&keep));
        own.map_or(of_all, |own| of_all.max(ticks_of_stretch(&own)))
    }
}

/// The ticks that hold `EFFECTIVE_ROWS_A_STRETCH` effective rows of a series, and at least the cube root of its rows.
fn ticks_of_stretch(own: &Sample<'_>) -> f64 {
    let (structure, rows) = (own.structure(), own.rows());
    let series = Prepared::new(own.column(0), &RowDesign::new(structure, rows));
    let own_rows = (rows / structure.series(rows).len()) as f64;
    let length =
        (EFFECTIVE_ROWS_A_STRETCH * series.design_effect_with(&series)).max(own_rows.cbrt());
    let span = structure
        .ticks(rows)
        .iter()
        .minmax()
        .into_option()
        .map_or(1, |(first, last)| last - first + 1);
    length * f64::from(span) / own_rows
}
