//! The same question of each segment of the rows, and how the answers differ.

use std::collections::HashMap;

use depmeter_analysis::{Difference, Segments};
use depmeter_measure::{Error, Series};
use depmeter_stattests::FalseDiscovery;
use rayon::prelude::*;

use super::{Layout, NamedMeasure, PairsOptions, Study, effects};
use crate::erased::DynPair;
use crate::{AdaptiveRdc, Findings, Remark};

/// More segments could not be read side by side.
const MAX_SEGMENTS: u64 = 100;

/// The most pairs. Each takes a few milliseconds for each segment.
const MAX_PAIRS: u64 = 200_000;

/// Differences that are discoveries at this rate come first.
const RATE: f64 = 0.05;

/// One pair in all segments.
struct Compared {
    /// Its row in the findings of each.
    rows: Vec<usize>,
    difference: Result<Difference, Error>,
    q_value: Option<f64>,
}

/// Refuses to compare the pairs of too many columns.
pub(super) fn check_pair_count(width: u64, has_target: bool) -> Result<(), Error> {
    let count = if has_target { width } else { width * width.saturating_sub(1) / 2 };
    Error::check_limit("pairs to compare", MAX_PAIRS, count, "use fewer columns")
}

/// A column's values as segments.
pub(super) fn of_column(series: &Series<'_>) -> Result<Series<'static>, Error> {
    let segments = depmeter_table::as_categories(series);
    Error::check_limit(
        "segments",
        MAX_SEGMENTS,
        segments.labels().len() as u64,
        "cut the column into fewer",
    )?;
    if segments.labels().len() < 2 {
        return Err(Error::table(format!(
            "column `{}` has only one value, so it makes no segments",
            series.name()
        )));
    }
    Ok(segments)
}

impl Study<'_> {
    /// The name and the study of each segment, if the scope has any. Each keeps what was found of how
    /// the rows of the whole table relate.
    ///
    /// # Errors
    ///
    /// If the study has no row.
    pub fn segments(&self) -> Result<Vec<(String, Self)>, Error> {
        let Some(by) = &self.by else { return Ok(Vec::new()) };
        let mut all = Vec::new();
        for (code, label) in by.labels().iter().enumerate() {
            let keep: Vec<bool> =
                (0..by.rows()).map(|row| by.number(row) == Some(code as f64)).collect();
            if keep.contains(&true) {
                all.push((
                    label.clone(),
                    Self { by: None, gaps: Vec::new(), ..self.filtered(&keep)? },
                ));
            }
        }
        Ok(all)
    }

    pub(super) fn score_by_segment(&self, measures: &[NamedMeasure]) -> Result<Findings, Error> {
        if self.series.len() != 2 {
            return Err(Error::table("segments go with one column on each side"));
        }
        let usual = [NamedMeasure::new("ardc", AdaptiveRdc)];
        let measures = if measures.is_empty() { &usual } else { measures };
        let (labels, studies): (Vec<String>, Vec<Self>) = self.segments()?.into_iter().unzip();
        let parts =
            studies.iter().map(|study| study.scores(measures)).collect::<Result<Vec<_>, _>>()?;
        let difference = self.differences(&[[0, 1]])?.remove(0);
        let q_value = difference.as_ref().ok().map(|difference| difference.p_value);
        let of_measure = |row: usize| Compared {
            rows: vec![row; parts.len()],
            difference: difference.clone(),
            q_value,
        };
        Ok(side_by_side(&parts, &labels, &Vec::from_iter((0..measures.len()).map(of_measure))))
    }

    pub(super) fn pairs_by_segment(
        &self,
        measure: &DynPair<'_>,
        options: &PairsOptions,
    ) -> Result<Findings, Error> {
        if options.missed || options.layout != Layout::List {
            return Err(Error::table(
                "segments are compared in a list of all pairs, so they take no matrix or missed",
            ));
        }
        Error::check_rate("the false discovery rate", options.fdr.unwrap_or(1.0))?;
        check_pair_count(self.series.len() as u64, self.has_target())?;
        let (labels, studies): (Vec<String>, Vec<Self>) = self.segments()?.into_iter().unzip();
        let parts = studies
            .iter()
            .map(|study| study.plain_pairs(measure, &PairsOptions::default()))
            .collect::<Result<Vec<_>, _>>()?;

        let in_frame: HashMap<usize, usize> = self.places.iter().copied().zip(0..).collect();
        let mut rows = std::collections::BTreeMap::<[usize; 2], Vec<usize>>::new();
        for (part, row) in
            parts.iter().flat_map(|part| (0..part.rows()).map(move |row| (part, row)))
        {
            rows.entry(["x", "y"].map(|end| in_frame[&part.columns(end, row)[0]]))
                .or_default()
                .push(row);
        }
        let differences = self.differences(&Vec::from_iter(rows.keys().copied()))?;
        let mut tests = FalseDiscovery::new(differences.iter().flatten().count() as u64);
        tests.extend(differences.iter().flatten().map(|difference| difference.p_value));
        let q_values = tests.q_values(0);
        let compare = |(rows, difference): (Vec<usize>, Result<Difference, Error>)| Compared {
            rows,
            q_value: difference.as_ref().ok().map(|own| q_values.of(own.p_value)),
            difference,
        };
        let mut all: Vec<Compared> = rows.into_values().zip(differences).map(compare).collect();
        all.sort_by(|a, b| {
            b.sure_size(&parts)
                .total_cmp(&a.sure_size(&parts))
                .then(a.p_value().total_cmp(&b.p_value()))
        });
        let total = (all.len() * parts.len()) as u64;
        let untested = all.iter().filter(|pair| pair.difference.is_err()).count();
        all.retain(|pair| {
            options.fdr.is_none_or(|rate| pair.q_value.is_some_and(|q_value| q_value <= rate))
        });
        all.truncate(options.top.unwrap_or(usize::MAX));
        let mut remarks =
            Vec::from_iter(options.fdr.filter(|_| all.is_empty()).map(Remark::NoDiscovery));
        remarks.extend(
            (options.fdr.is_some() && untested > 0).then_some(Remark::NotCompared(untested)),
        );
        Ok(Findings { total, remarks, ..side_by_side(&parts, &labels, &all) })
    }

    /// The names of the segments in which the link of the columns at two places is clearly unlike that in most others,
    /// the clearest first.
    ///
    /// # Errors
    ///
    /// Those of [`Segments::apart`].
    pub fn segments_apart(&self, places: [usize; 2]) -> Result<Vec<String>, Error> {
        let pair = self.of_columns(&places).frame()?;
        let apart = Segments::new(&pair, &self.segment_codes(), self.seed).apart(0, 1)?;
        let labels = self.by.as_ref().map_or(&[][..], Series::labels);
        Ok(apart.into_iter().map(|code| labels[code as usize].clone()).collect())
    }

    fn segment_codes(&self) -> Vec<Option<u32>> {
        (0..self.rows()).map(|row| Some(self.by.as_ref()?.number(row)? as u32)).collect()
    }

    /// For each pair, the difference or why there is no test of it.
    pub(super) fn differences(
        &self,
        pairs: &[[usize; 2]],
    ) -> Result<Vec<Result<Difference, Error>>, Error> {
        let (frame, callback) = (self.frame()?, self.callback());
        let codes = self.segment_codes();
        let (segments, done) =
            (Segments::new(&frame, &codes, self.seed), std::sync::atomic::AtomicUsize::new(0));
        let of_pair = |&[x, y]: &[usize; 2]| {
            if callback(done.fetch_add(1, std::sync::atomic::Ordering::Relaxed), pairs.len())
                .is_break()
            {
                return Err(Error::Cancelled);
            }
            Ok(if self.given.is_empty() {
                segments.difference(x, y)
            } else {
                Err(Error::undefined("there is none for links given other columns"))
            })
        };
        pairs.par_iter().map(of_pair).collect()
    }
}

impl Compared {
    /// A pair without a test may differ, so it stands before those whose test has found nothing.
    fn p_value(&self) -> f64 {
        self.difference.as_ref().map_or(RATE, |difference| difference.p_value)
    }

    /// Among many pairs, some differ much by chance. A link that cannot be there in some segment, since a column is
    /// constant in it, differs by all that it surely has in another.
    fn sure_size(&self, parts: &[Findings]) -> f64 {
        match &self.difference {
            Ok(difference) if self.q_value <= Some(RATE) => difference.size,
            Err(Error::Constant { .. }) => parts
                .iter()
                .zip(&self.rows)
                .map(|(part, &row)| part.bounds[row])
                .fold(0.0, f64::max),
            _ => 0.0,
        }
    }
}

/// A row for each pair in each segment.
fn side_by_side(parts: &[Findings], labels: &[String], pairs: &[Compared]) -> Findings {
    let rows =
        pairs.iter().flat_map(|pair| pair.rows.iter().enumerate().map(|(part, &row)| [part, row]));
    let mut findings = Findings::picked(parts, &Vec::from_iter(rows));
    let each = || pairs.iter().flat_map(|pair| std::iter::repeat_n(pair, parts.len()));
    findings.add_text("segment", pairs.iter().flat_map(|_| labels));
    findings
        .add_numbers("difference", each().map(|pair| Some(pair.difference.as_ref().ok()?.size)));
    findings.add_numbers(
        "difference_p",
        each().map(|pair| Some(pair.difference.as_ref().ok()?.p_value)),
    );
    findings.add_numbers("difference_q", each().map(|pair| pair.q_value));
    findings.fields.sort_by_key(|field| effects::FIELDS.contains(&field.name.as_str()));
    for (row, pair) in each().enumerate() {
        if let Err(reason) = &pair.difference {
            let reason = match reason {
                Error::Constant { column } => format!("`{column}` is constant in a segment"),
                other => other.to_string(),
            };
            findings.add_note(row, &format!("no test of the difference: {reason}"));
        }
    }
    findings
}
