//! Every pair of columns.

use std::ops::Range;

use depmeter_analysis::{Baseline, Hidden, Matrix, Pair, Pairs, Screen, Screened};
use depmeter_compare::Spearman;
use depmeter_measure::{Error, Frame, PairMeasure, Significance};
use rayon::prelude::*;

use super::Study;
use crate::erased::{DynPair, erased};
use crate::{Findings, Remark};

const SPEARMAN: Baseline<'static> = &|x, y| Spearman.score(x, y);

/// A pair can be missed by a correlation only if it is a discovery, by default at this rate.
const MISSED_FDR: f64 = 0.05;

/// Which pairs [`Study::pairs`] gives, and how.
#[derive(Clone, Copy, Debug, Default)]
pub struct PairsOptions {
    /// Keeps only this many of the strongest.
    pub top: Option<usize>,
    /// Keeps only the discoveries at this false discovery rate.
    pub fdr: Option<f64>,
    /// Keeps only the discoveries that Spearman's correlation understates, by the size of the gap.
    pub missed: bool,
    /// A list or a square.
    pub layout: Layout,
}

/// How pairs are laid out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Layout {
    /// A row for each pair, strongest first.
    #[default]
    List,
    /// That list, and all scores in [`Findings::matrix`].
    ListAndMatrix,
    /// A row and a field for each column, and the same in [`Findings::matrix`].
    Matrix,
}

impl PairsOptions {
    fn fdr(&self) -> Option<f64> {
        self.fdr.or(self.missed.then_some(MISSED_FDR))
    }
}

impl Study<'_> {
    /// Scores and tests every pair of columns, or the scope's target with each other. The fields of
    /// the list are `x, y, score, n, p_value, q_value, note`, with `missed` also `spearman`, and then
    /// `low, high, shape, x_predicts_y, y_predicts_x`. Gaps that tell a target are rows of their own, and
    /// columns that may be leaks get a note and a [remark](Remark::Leak).
    ///
    /// With segments there is a row for each pair in each, and the pairs that differ most come first. The
    /// further fields are `segment, difference, difference_p, difference_q`, and `fdr` goes by the last.
    ///
    /// # Errors
    ///
    /// Those of [`Pairs::run`]; if the options contradict each other; or if a false discovery rate
    /// is asked for and some pairs have no p-value.
    pub fn pairs(
        &self,
        measure: &impl PairMeasure,
        options: &PairsOptions,
    ) -> Result<Findings, Error> {
        self.pairs_under(&erased(measure), options)
    }

    fn pairs_under(
        &self,
        measure: &DynPair<'_>,
        options: &PairsOptions,
    ) -> Result<Findings, Error> {
        let mut findings = match self.by {
            Some(_) => self.pairs_by_segment(measure, options)?,
            None => self.plain_pairs(measure, options)?,
        };
        self.add_leaks(&mut findings, "x")?;
        Ok(findings)
    }

    pub(super) fn plain_pairs(
        &self,
        measure: &DynPair<'_>,
        options: &PairsOptions,
    ) -> Result<Findings, Error> {
        let frame = self.frame()?;
        let screened = self.screening(options)?.run(measure, &frame)?;
        let matrix = match options.layout {
            Layout::List => None,
            _ => Some(Matrix::new(
                measure,
                &Frame::new(self.series.clone())?,
                &screened.pairs,
                self.progress,
            )?),
        };
        self.pairs_found(screened, matrix, options, measure)
    }

    /// The pairs of an x in the first range of the frame with a later y in the second, as part of a
    /// table that has `total` pairs. It is for spreading a table over machines.
    ///
    /// # Errors
    ///
    /// As [`pairs`](Self::pairs).
    pub fn screen(
        &self,
        measure: &impl PairMeasure,
        options: &PairsOptions,
        ranges: [Range<usize>; 2],
        total: u64,
    ) -> Result<Screen, Error> {
        self.screening(options)?.screen(measure, &self.frame_of_any_width()?, ranges, total)
    }

    /// The findings of [`pairs`](Self::pairs), from the merged screens of all parts of this study.
    ///
    /// # Errors
    ///
    /// As [`pairs`](Self::pairs).
    pub fn finish(
        &self,
        measure: &impl PairMeasure,
        screen: Screen,
        options: &PairsOptions,
    ) -> Result<Findings, Error> {
        self.pairs_found(screen.finish()?, None, options, &erased(measure))
    }

    fn screening(&self, options: &PairsOptions) -> Result<Pairs<'_>, Error> {
        self.check_permutations()?;
        let is_partial = options.missed || self.scope.target.is_some();
        match options.layout {
            Layout::Matrix if options.top.is_some() => return Err(not_a_square()),
            Layout::Matrix | Layout::ListAndMatrix if is_partial => return Err(not_a_square()),
            _ => {}
        }
        if options.missed && !self.given.is_empty() {
            return Err(Error::table("what a correlation missed is found with no given columns"));
        }
        if options.fdr().is_some() && self.permutations == Some(0) {
            let option = self.scope.spelling.option("permutations", 0);
            let reason = format!("a false discovery rate needs p-values; leave out {option}");
            return Err(Error::table(reason));
        }
        Ok(Pairs::default()
            .significance(if self.tests_pairs(options) {
                self.significance()
            } else {
                Significance::Skip
            })
            .target(self.target())
            .given(self.given.len())
            .top(options.top.filter(|_| options.layout == Layout::List))
            .fdr(options.fdr())
            .beyond(options.missed.then_some(SPEARMAN))
            .progress(self.callback()))
    }

    /// A square shows no p-values, and needs them only to leave pairs out.
    fn tests_pairs(&self, options: &PairsOptions) -> bool {
        self.permutations != Some(0) && (options.layout != Layout::Matrix || options.fdr.is_some())
    }

    fn pairs_found(
        &self,
        screened: Screened,
        matrix: Option<Matrix>,
        options: &PairsOptions,
        measure: &DynPair<'_>,
    ) -> Result<Findings, Error> {
        let Screened { mut pairs, total, untested, floored, .. } = screened;
        let mut findings = self.findings();
        if untested > 0 && self.tests_pairs(options) {
            let remark = Remark::Untested(untested);
            if options.fdr().is_some() {
                return Err(Error::table(remark.describe(self.scope.spelling)));
            }
            findings.remarks.push(remark);
        }
        if let Some(fdr) = options.fdr().filter(|_| pairs.is_empty()) {
            findings.remarks.push(if floored > 0 {
                Remark::Unreachable { rate: fdr, pairs: total }
            } else {
                Remark::NoDiscovery(fdr)
            });
        }
        match &matrix {
            Some(matrix) if options.layout == Layout::Matrix => {
                self.add_square(&mut findings, matrix)
            }
            _ => {
                findings.total = total;
                for mut gaps in
                    if options.missed { Vec::new() } else { self.telling_gaps(measure)? }
                {
                    (gaps.x, gaps.y) = (self.series.len() + gaps.x, self.target().unwrap_or(0));
                    let is_kept = options
                        .fdr
                        .is_none_or(|rate| gaps.q_value.is_some_and(|q_value| q_value <= rate));
                    if is_kept {
                        pairs.insert(pairs.partition_point(|pair| pair.bound >= gaps.bound), gaps);
                        findings.total += 1;
                    }
                }
                pairs.truncate(options.top.unwrap_or(usize::MAX));
                let frame = self.frame_of_any_width()?;
                let hidden = Hidden::new(&frame);
                findings.remarks.extend(self.hidden_remarks(&hidden)?);
                self.add_list(&mut findings, &pairs, options.missed, measure, &hidden);
            }
        }
        Ok(Findings { matrix, ..findings })
    }

    fn add_list(
        &self,
        findings: &mut Findings,
        pairs: &[Pair],
        has_baseline: bool,
        measure: &DynPair<'_>,
        hidden: &Hidden<'_>,
    ) {
        let is_of_gaps = |pair: &Pair| pair.x >= self.series.len();
        let hides = |pair: &Pair| {
            let report = pair.report().filter(|_| !is_of_gaps(pair))?;
            self.hidden_note(hidden, measure, [pair.x, pair.y], report)
        };
        let hidden: Vec<Option<String>> = pairs.par_iter().map(hides).collect();
        let note = |(pair, hides): (&Pair, &Option<String>)| {
            let has_sign = pair.score.is_ok() && (measure.is_signed() || pair.baseline.is_some());
            let ordered = if is_of_gaps(pair) { &[pair.y][..] } else { &[pair.x, pair.y] };
            let mut parts = Vec::from_iter(has_sign.then(|| self.order_note(ordered)).flatten());
            parts.extend(Some(pair.note()).filter(|note| !note.is_empty()));
            parts.extend(self.ordinary_note(pair.detail));
            parts.extend(hides.clone());
            parts.join("; ")
        };
        // Past the columns of the frame come the gaps.
        let place = |column: usize| {
            self.places
                .get(column)
                .map_or_else(|| self.width + column - self.series.len(), |&place| place)
        };
        findings.add_columns("x", pairs.iter().map(|pair| place(pair.x)));
        findings.add_columns("y", pairs.iter().map(|pair| self.places[pair.y]));
        findings.add_numbers("score", pairs.iter().map(|pair| pair.score.as_ref().ok().copied()));
        findings.add_counts("n", pairs.iter().map(|pair| pair.n));
        findings.add_numbers("p_value", pairs.iter().map(|pair| pair.p_value));
        findings.add_numbers("q_value", pairs.iter().map(|pair| pair.q_value));
        findings.add_text("note", pairs.iter().zip(&hidden).map(note));
        findings.bounds = pairs.iter().map(|pair| pair.bound).collect();
        findings.hidden = hidden;
        if has_baseline {
            findings.add_numbers("spearman", pairs.iter().map(|pair| pair.baseline));
        }
        findings.add_details(pairs.iter().map(|pair| pair.detail));
        if self.related.structure.are_ordered() {
            findings.add_numbers("beyond", pairs.iter().map(|pair| pair.detail.beyond));
        }
    }

    fn add_square(&self, findings: &mut Findings, matrix: &Matrix) {
        // No two fields may share a name.
        let mut corner = "column".to_owned();
        while self.series.iter().any(|series| series.name() == corner) {
            corner.push('_');
        }
        findings.add_columns(&corner, self.places.iter().copied());
        for (y, series) in self.series.iter().enumerate() {
            findings.add_numbers(series.name(), matrix.rows().iter().map(|row| row[y]));
        }
    }
}

fn not_a_square() -> Error {
    Error::table("a matrix holds all pairs, so it takes no target, top or missed")
}
