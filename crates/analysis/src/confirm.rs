//! The conditional test as a second opinion, on no more rows than it needs.

use depmeter_measure::{
    Error, Frame, PairMeasure, Query, Report, Rows, SIGNIFICANT, Series, Significance, Tester,
    Weighting,
};
use depmeter_sample::sampler::Sampler;

/// The rows of the first look, and the factor by which each further one is longer.
pub(crate) const FIRST_ROWS: usize = 1500;
const GROWTH: usize = 3;

/// A look with a p-value below this settles the matter, at no real cost to the level.
pub(crate) const SETTLED: f64 = 1e-6;

/// A link that lies this many standard errors from 0 is found for certain.
const AMPLE_Z: f64 = 6.0;

/// A value is rare if a part of the rows would hold fewer of it than this.
const RARE_ROWS: usize = 30;

/// When a sample of the rows is enough.
#[derive(Clone, Copy)]
pub(crate) struct Stopping {
    /// Its p-value is at most this.
    pub(crate) settled: f64,
    /// Its score is surely below this.
    pub(crate) negligible: f64,
}

/// Tests the first two columns of a frame given the others, on ever more rows until the matter is decided. Most
/// links that are put to it are plain in a sample of a long table.
pub(crate) fn confirm(
    test: &impl PairMeasure,
    frame: &Frame<'_>,
    significance: Significance<'_>,
    stopping: Stopping,
) -> Result<Report, Error> {
    let given: Vec<usize> = (2..frame.series().len()).collect();
    stopping.answer(test, frame, significance, Query::Given { x: 0, y: 1, given: &given })
}

impl Stopping {
    /// Whether more rows than those of this report would tell nothing that matters.
    pub(crate) fn is_decided(self, report: Report) -> bool {
        // A score lies about this far from its limit.
        let error = 1.0 / (report.detail.effective_rows.unwrap_or(report.n) as f64).sqrt();
        let p_value = report.p_value.unwrap_or(1.0);
        let most = match report.detail.interval {
            Some(interval) => interval.largest_size(),
            None if p_value > SIGNIFICANT => 3.0 * error,
            None => 1.0,
        };
        p_value <= self.settled || most.min(AMPLE_Z * error) < self.negligible
    }

    /// Answers a query on ever more rows of a frame, of which the first two columns are tested.
    pub(crate) fn answer(
        self,
        test: &impl PairMeasure,
        frame: &Frame<'_>,
        significance: Significance<'_>,
        query: Query<'_>,
    ) -> Result<Report, Error> {
        let ask = |frame: &Frame<'_>| Tester::new(test, frame, significance)?.answer(query);
        let mut rows = FIRST_ROWS;
        let rarer = || {
            usize::from(
                unusual_rows(&frame.series()[1]).count() < unusual_rows(&frame.series()[0]).count(),
            )
        };
        while 2 * rows <= frame.rows() && can_be_sampled(frame.series()) {
            let first = part(frame, rows, &[rarer()])?;
            if let Some(report) =
                Error::split(ask(&first))?.ok().filter(|&report| self.is_decided(report))
            {
                return Ok(report);
            }
            rows *= GROWTH;
        }
        ask(frame)
    }
}

/// The same frame, of which a sample does not depend on the order of the rows.
pub(crate) fn numbered<'f>(frame: &Frame<'f>) -> Frame<'f> {
    if frame.rows() > FIRST_ROWS { frame.numbered() } else { frame.clone() }
}

/// About `count` rows of a frame, in whole groups or stretches of time. It also keeps every row in which a column
/// of one `side` has a rare value.
///
/// That makes no link between this side and any other column. It would if the columns were of both sides of a test,
/// since a row that is kept for one would seldom be rare in the other.
pub(crate) fn part<'f>(
    frame: &Frame<'f>,
    count: usize,
    side: &[usize],
) -> Result<Frame<'f>, Error> {
    let (rows, structure) = (frame.rows(), frame.structure());
    if rows <= count || !can_be_sampled(frame.series()) {
        return Ok(frame.clone());
    }
    let mut keep = Sampler { rows: count, seed: structure.seed }.marks(rows, structure);
    for series in
        side.iter().map(|&column| &frame.series()[column]).filter(|series| is_rare(series, count))
    {
        unusual_rows(series).for_each(|&row| keep[row as usize] = true);
    }
    let kept = Vec::from_iter((0..rows as u32).filter(|&row| keep[row as usize]));
    Frame::new(frame.series().iter().map(|series| series.gathered(&kept)))?
        .structured(structure.filtered(&keep))
}

/// Whether a sample of `count` rows would hardly show a column differ from its commonest value.
pub(crate) fn is_rare(series: &Series<'_>, count: usize) -> bool {
    unusual_rows(series).count() * count < RARE_ROWS * series.rows()
}

/// The rows that differ from the median.
fn unusual_rows<'s>(series: &'s Series<'_>) -> impl Iterator<Item = &'s u32> {
    let ranking = series.column().ranking();
    let usual = ranking.group_at(series.rows() / 2);
    ranking.order()[..usual.start].iter().chain(&ranking.order()[usual.end..])
}

/// The columns on the same random rows, if they have more than `count`.
pub(crate) fn sampled<'a>(
    columns: &[Series<'a>],
    count: usize,
    structure: &Rows,
) -> Vec<Series<'a>> {
    let rows = columns.first().map_or(0, Series::rows);
    if rows <= count || !can_be_sampled(columns) {
        return columns.to_vec();
    }
    let kept = sampled_rows(rows, count, structure);
    columns.iter().map(|series| series.gathered(&kept)).collect()
}

/// Some of the cells of a table of counts are no sample of what it counts.
fn can_be_sampled(columns: &[Series<'_>]) -> bool {
    columns.iter().all(|series| series.column().weights().kind() != Some(Weighting::Counts))
}

/// `count` of these rows at random, or all if there are no more.
pub(crate) fn sampled_rows(rows: usize, count: usize, structure: &Rows) -> Vec<u32> {
    Sampler { rows: count, seed: structure.seed }.draw(rows, &structure.unrelated())
}
