//! Notes, rows and remarks for what the scores of a list hide.

use depmeter_analysis::{ConstantSum, Hidden, Pair, Pairs, RepeatedPair};
use depmeter_measure::{Error, Frame, PairMeasure, Series, Shape, Significance};
use depmeter_names::UnitName;
use rayon::prelude::*;

use super::Study;
use crate::Remark;
use crate::erased::{DynPair, ardc};

/// A link is worth a second look from this score, and at this p-value.
const LEAST_SCORE: f64 = 0.1;
const LEVEL: f64 = 0.05;

/// Gaps are listed if they are a discovery at this rate, with that score.
const GAPS_RATE: f64 = 0.01;

impl Study<'_> {
    /// What the score of two columns of the frame hides, if anything.
    pub(super) fn hidden_note(
        &self,
        hidden: &Hidden<'_>,
        measure: &DynPair<'_>,
        columns: [usize; 2],
        report: depmeter_measure::Report,
    ) -> Option<String> {
        let score = Some(report.score)
            .filter(|score| score.abs() >= LEAST_SCORE && self.given.is_empty())?;
        let sign = match report.detail.shape {
            Some(Shape::Rising) => Some(1.0),
            Some(Shape::Falling) => Some(-1.0),
            _ => measure.is_signed().then(|| score.signum()),
        };
        if let Some(unit) = self.related.unit()
            && let Some(within) = sign.and_then(|sign| hidden.reversal(columns, sign))
        {
            let unit = UnitName::of(&self.names[unit])
                .and_then(UnitName::noun)
                .map_or(format!("`{}`", self.names[unit]), str::to_owned);
            return Some(format!(
                "{} within each {unit}: {:.2}",
                if within > 0.0 { "rising" } else { "falling" },
                within.abs()
            ));
        }
        report.p_value.filter(|&p_value| p_value <= LEVEL)?;
        let repeated = hidden.repeated_pair(measure, columns, score)?;
        Some(describe(repeated, columns.map(|column| &self.series[column])))
    }

    /// The gaps that tell the target, as pairs of their place in [`Study::gaps`] with the target.
    pub(super) fn telling_gaps(&self, measure: &DynPair<'_>) -> Result<Vec<Pair>, Error> {
        let Some(target) = self.target().filter(|_| !self.gaps.is_empty()) else {
            return Ok(Vec::new());
        };
        let gaps = self.gaps.iter().map(|gaps| gaps.series.clone());
        let frame = Frame::new(
            gaps.chain([self.series[target].clone()]).chain(self.given.iter().cloned()),
        )?;
        let pairs = Pairs::default()
            .target(Some(self.gaps.len()))
            .given(self.given.len())
            .fdr(Some(GAPS_RATE));
        let significance =
            if self.permutations == Some(0) { Significance::Formula } else { self.significance() };
        let mut pairs = pairs
            .significance(significance)
            .run(measure, &frame.structured(self.related.structure.clone())?)?
            .pairs;
        pairs.retain(|pair| pair.score.as_ref().is_ok_and(|score| score.abs() >= LEAST_SCORE));
        Ok(pairs)
    }

    /// A remark on each set of columns that add up to a constant.
    ///
    /// # Errors
    ///
    /// Those of [`frame`](Self::frame).
    pub fn constant_sums(&self) -> Result<Vec<Remark>, Error> {
        Ok(self.sums(&Hidden::new(&self.frame()?)))
    }

    fn sums(&self, hidden: &Hidden<'_>) -> Vec<Remark> {
        let name = |column: usize| self.series[column].name().to_owned();
        let remark = |sum: ConstantSum| Remark::ConstantSum {
            columns: sum.columns.into_iter().map(name).collect(),
            total: sum.total,
        };
        hidden.constant_sums(self.series.len()).into_iter().map(remark).collect()
    }

    /// What holds of the columns beyond their pairs.
    pub(super) fn hidden_remarks(&self, hidden: &Hidden<'_>) -> Result<Vec<Remark>, Error> {
        let (width, name) =
            (self.series.len(), |column: usize| self.series[column].name().to_owned());
        let mut remarks = self.sums(hidden);
        let with_gaps = (0..width)
            .into_par_iter()
            .filter(|&column| !self.has_target() && self.series[column].has_gaps());
        let partner = |column: usize| {
            Ok(hidden
                .partner_of_gaps(ardc(), column, width)?
                .map(|other| [column, other].map(name)))
        };
        let telling: Vec<[String; 2]> =
            with_gaps.map(partner).filter_map(Result::transpose).collect::<Result<_, Error>>()?;
        remarks.extend((!telling.is_empty()).then_some(Remark::TellingGaps(telling)));
        Ok(remarks)
    }
}

/// The note on a repeated pair of values, for two columns of a frame whose score as a pair is not at hand.
pub(super) fn repeated_note(
    hidden: &Hidden<'_>,
    frame: &Frame<'_>,
    columns: [usize; 2],
) -> Option<String> {
    let series = columns.map(|column| &frame.series()[column]);
    if !hidden.may_repeat(columns) {
        return None;
    }
    let [x, y] = frame.sides(&columns[..1], &columns[1..]).ok()?;
    let score = ardc().score(&x, &y).ok().filter(|&score| score >= LEAST_SCORE)?;
    let repeated = hidden.repeated_pair(ardc(), columns, score)?;
    Some(format!("the pair scores {}", describe(repeated, series)))
}

fn describe(repeated: RepeatedPair, series: [&Series<'_>; 2]) -> String {
    let shown = |side: usize| match series[side].labels().get(repeated.values[side] as usize) {
        Some(label) => format!("`{label}`"),
        None => repeated.values[side].to_string(),
    };
    let values = match [0, 1].map(shown) {
        _ if series.iter().any(|series| series.is_time()) => {
            "they repeat one pair of values".to_owned()
        }
        [x, y] if x == y => format!("both are {x}"),
        [x, y] => format!("they are {x} and {y}"),
    };
    format!("{:.2} without the {} rows where {values}", repeated.score_without, repeated.rows)
}
