//! The graph of some series: the same search, with the order fixed by time.

use depmeter_measure::{Autocorrelation, Error, Null, PairMeasure, Test};
use rayon::prelude::*;

use super::discoveries::Discoveries;
use super::gram::MAX_COUNTED;
use super::{Graph, Link, Links, Standing};
use crate::lags::{Grid, Model, Sources, Variable};
use crate::progress::Counter;
use crate::{Frame, Pairs};

/// The search allows for all series and lags. The tests that confirm its links, and the links within a row, get
/// this part of the level.
const CONFIRMING_PART: f64 = 0.2;

impl Graph<'_> {
    /// Finds the links of some series on a grid: those from one series to a later value of another, and
    /// those within a row. Each is tested given the past of its ends, beyond their trends and cycles. This is
    /// Granger's causality (1969), for links of any shape.
    ///
    /// # Errors
    ///
    /// As [`run`](Self::run).
    pub fn run_lagged<M: PairMeasure>(
        &self,
        measure: &M,
        frame: &Frame<'_>,
        grid: &Grid,
    ) -> Result<Links, Error> {
        self.check(measure, frame)?;
        let (sources, all) = (Sources::new(frame, grid)?, Vec::from_iter(0..frame.series().len()));
        let level = self.level / (all.len() * (grid.reach() + 1)) as f64;
        let counter = Counter::new(self.progress, all.len());
        let fit = |&target: &usize| {
            counter.step().map(|()| sources.model(target).extended(&all, 1, level))
        };
        let models: Vec<Model<'_>> = all.par_iter().map(fit).collect::<Result<_, _>>()?;

        let left = |(model, series): (&Model<'_>, &crate::Series<'_>)| {
            // The residuals of few values are mostly ranked by the fit, and so by the gaps that all series share.
            let needs_no_fit = series.autocorrelation() == Autocorrelation::None
                || series.distinct() <= MAX_COUNTED;
            let is_plain = series.is_categorical() || needs_no_fit && model.parents.is_empty();
            if is_plain {
                Ok(series.gathered(&Vec::from_iter(0..frame.rows() as u32)))
            } else {
                model.residuals(series)
            }
        };
        let left: Vec<_> = models.iter().zip(frame.series()).map(left).collect::<Result<_, _>>()?;
        let left = Frame::new(left)?.structured(frame.structure().clone())?;
        let mut links = self.level(CONFIRMING_PART * self.level).run(measure, &left)?.links;

        let of_target = |(target, model): (usize, &Model<'_>)| {
            let direct = links
                .iter()
                .filter(|link| link.standing.is_direct() && [link.x, link.y].contains(&target));
            let neighbours = Vec::from_iter(
                direct.map(|link| Variable { column: link.x + link.y - target, lag: 0 }),
            );
            let mut own = Vec::<Link>::new();
            for parent in model.leads() {
                // A series in the same row may pass the link on.
                let others = neighbours.iter().filter(|other| other.column != parent.column);
                let test = model.test(parent, None);
                if test.p_value <= CONFIRMING_PART * self.level
                    && others.clone().all(|&other| {
                        model.test(parent, Some(other)).p_value <= CONFIRMING_PART * self.level
                    })
                {
                    let report =
                        Test::new(test.score, test.p_value, test.rows, Null::Formula).into();
                    let mut given = Vec::from_iter(
                        model
                            .parents
                            .iter()
                            .map(|other| other.column)
                            .filter(|&other| other != parent.column),
                    );
                    given.sort_unstable();
                    given.dedup();
                    own.push(Link {
                        x: parent.column,
                        y: target,
                        lag: parent.lag,
                        report,
                        standing: Standing::Direct,
                        given,
                        is_bridge: false,
                    });
                }
            }
            own
        };
        let lagged: Vec<Vec<Link>> = models.par_iter().enumerate().map(of_target).collect();
        links.extend(lagged.concat());

        // Taking out the past blurs a link with fine bends. Two series that depend on each other must be joined.
        let pairs = Pairs::default().fdr(Some(CONFIRMING_PART * self.level)).run(measure, frame)?;
        Discoveries::new(pairs.pairs, frame).join(&mut links, 1.0);
        Ok(Links::sorted(links))
    }
}
