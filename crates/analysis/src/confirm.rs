//! The conditional test as a second opinion, on no more rows than it needs.

use depmeter_measure::{
    DEFAULT_SEED, Error, Frame, PairMeasure, Query, Random, Report, Series, Significance,
    Structure, Tester,
};

/// The rows of the first look, and the factor by which each further one is longer.
const FIRST_ROWS: usize = 1500;
const GROWTH: usize = 4;

/// A look with a p-value below this settles the matter, at no real cost to the level.
pub(crate) const SETTLED: f64 = 1e-6;

/// Tests the first two columns of a frame given the others. `None` if that is undefined, as when the
/// others determine one of the two.
///
/// Most links that are put to it are plain in a sample of a long table. It stops at the first sample
/// whose p-value is at most `settled`.
pub(crate) fn confirm(
    test: &impl PairMeasure,
    frame: &Frame<'_>,
    significance: Significance<'_>,
    settled: f64,
) -> Result<Option<Report>, Error> {
    let given: Vec<usize> = (2..frame.series().len()).collect();
    let ask = |frame: &Frame<'_>| {
        let tester = Tester::new(test, frame, significance)?;
        Ok(Error::split(tester.answer(Query::Given { x: 0, y: 1, given: &given }))?.ok())
    };
    let mut rows = FIRST_ROWS;
    while *frame.structure() == Structure::Independent && 2 * rows <= frame.rows() {
        let report: Option<Report> = ask(&Frame::new(sampled(frame.series(), rows))?)?;
        if report.is_some_and(|report| report.p_value.is_some_and(|p_value| p_value <= settled)) {
            return Ok(report);
        }
        rows *= GROWTH;
    }
    ask(frame)
}

/// The columns on the same random rows, if they have more than `count`.
pub(crate) fn sampled<'a>(columns: &[Series<'a>], count: usize) -> Vec<Series<'a>> {
    let rows = columns.first().map_or(0, Series::rows);
    if rows <= count {
        return columns.to_vec();
    }
    let kept = sampled_rows(rows, count);
    columns.iter().map(|series| series.gathered(&kept)).collect()
}

/// One row from each of `count` equal stretches, or all if there are no more.
pub fn sampled_rows(rows: usize, count: usize) -> Vec<u32> {
    let (count, mut random) = (count.min(rows), Random::new(DEFAULT_SEED, "sampled rows", 0));
    let start = |stretch: usize| stretch * rows / count;
    let draw = |stretch: usize| {
        let length = start(stretch + 1) - start(stretch);
        (start(stretch) + (random.uniform() * length as f64) as usize) as u32
    };
    (0..count).map(draw).collect()
}
