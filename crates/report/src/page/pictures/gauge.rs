//! The one number that sums up y in a line: its mean, its median, or the share of one category.

use std::ops::RangeInclusive;

use super::FEW_ROWS;
use super::scale::Scale;
use crate::bins::{Bin, Binned, Bins};
use crate::numbers::{percent, round_step};
use crate::page::counts::{Cross, Line};
use crate::privacy::Privacy;

/// The quartiles of a smaller line would be single rows.
const LEAST_FOR_QUARTILES: f64 = 9.0;

/// In a smaller line, bins and rounding move a level by more than its last digit, and its text says so.
const LEAST_FOR_EXACT: f64 = 30.0;

#[derive(Clone, Copy, PartialEq)]
pub(in crate::page) enum Gauge {
    Mean,
    /// For a column in which a few far values would rule the mean, or which has so few rows that clamping would move it.
    Median,
    /// That of this cell.
    Share(usize),
}

/// What a gauge reads.
pub(in crate::page) struct Level {
    pub(in crate::page) value: f64,
    pub(in crate::page) text: String,
    /// If the text only names an outer bin, the values that it holds.
    pub(super) span: Option<RangeInclusive<f64>>,
}

impl Level {
    /// Whether a reader can tell from their texts that two levels differ.
    pub(super) fn differs_from(&self, other: &Self) -> bool {
        let holds = |own: &Self, other: &Self| {
            own.span.as_ref().is_some_and(|span| span.contains(&other.value))
        };
        self.text != other.text && !holds(self, other) && !holds(other, self)
    }
}

impl Gauge {
    /// A target is summed up by its mean wherever it has one, since its effects are differences of means.
    pub(super) fn new(cross: &Cross<'_>, lines: &[Line], is_target: bool) -> Self {
        let Cross { y, cells, .. } = cross;
        match &y.axis {
            Some(_) if !is_target && Self::prefers_median(y) => Self::Median,
            Some(_) if y.has_ranges || is_target && cells.len() > 2 => Self::Mean,
            _ if cells.len() == 2 && y.is_ordered => Self::Share(1),
            _ if cells.len() == 2 && cells.others.is_none() => Self::Share(y.rarest()),
            _ => Self::Share(most_varied(cross, lines)),
        }
    }

    /// Whether the median tells more of a column than its clamped mean does.
    pub(in crate::page) fn prefers_median(y: &Bins) -> bool {
        let has_few_rows = y.privacy == Privacy::Counts && y.rows() < FEW_ROWS;
        y.has_ranges && (has_few_rows || y.axis.is_some_and(|axis| axis.needs_median()))
    }

    pub(in crate::page) fn level(self, cross: &Cross<'_>, line: &Line) -> Level {
        let value = match self {
            Self::Share(cell) => return share(cross, line, cell),
            Self::Median => quantile(cross, line, 0.5),
            Self::Mean => line.exact_mean.unwrap_or_else(|| {
                let total: f64 = line.running.iter().sum();
                line.running
                    .iter()
                    .zip(&cross.y.all)
                    .map(|(own, bin)| own / total * bin.value)
                    .sum()
            }),
        };
        // An outer bin says how far its rows go at least, and no more.
        let last = line.running.len() - 1;
        let total: f64 = line.running.iter().sum();
        let decides = |bin: usize| match self {
            Self::Median => line.running[bin] > total / 2.0,
            _ => line.running[bin] == total,
        };
        match [0, last].into_iter().find(|&bin| decides(bin)).filter(|_| line.exact_mean.is_none())
        {
            Some(outer) => {
                let Bin { low, high, .. } = cross.y.all[outer];
                Level { value, text: cross.y.label(outer, outer), span: Some(low..=high) }
            }
            None => {
                Level { value, text: roughly(written(cross, line, value), cross, line), span: None }
            }
        }
    }

    /// The values between which the middle half of a line lies.
    pub(in crate::page) fn quartiles(self, cross: &Cross<'_>, line: &Line) -> Option<[f64; 2]> {
        let has_any = cross.y.has_ranges && line.size >= LEAST_FOR_QUARTILES;
        has_any.then(|| [0.25, 0.75].map(|share| quantile(cross, line, share)))
    }

    /// What one row of y adds to the level of its line.
    pub(in crate::page) fn of_row(
        self,
        cross: &Cross<'_>,
        y: &Binned<'_>,
        row: usize,
    ) -> Option<f64> {
        match self {
            Self::Share(cell) => Some(f64::from(cross.cells.of_bins[y.bin(row)?] == cell)),
            _ => y.value(row),
        }
    }

    /// A scale that holds some levels.
    pub(in crate::page) fn scale<'s>(self, cross: &Cross<'s>, levels: &[f64]) -> Scale<'s> {
        match self {
            Self::Share(cell) => {
                let title = format!(
                    "Share of rows in which {} is {}",
                    cross.y.name, cross.cells.labels[cell]
                );
                Scale::of_shares(title, levels)
            }
            // Single rows may lie anywhere.
            _ if cross.y.privacy == Privacy::Rows && cross.y.has_ranges => {
                Scale::of_column(cross.y)
            }
            _ => Scale::of_values(cross.y, levels),
        }
    }

    /// Of a column of numbers.
    pub(in crate::page) fn verb(self) -> &'static str {
        if self == Self::Median { "has a median of" } else { "averages" }
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Mean => "mean",
            Self::Median => "median",
            Self::Share(_) => "share",
        }
    }
}

/// The named cell whose share differs most between some lines.
fn most_varied(cross: &Cross<'_>, lines: &[Line]) -> usize {
    let total: f64 = lines.iter().map(|line| line.total).sum();
    let variation = |cell: usize| -> f64 {
        let usual = lines.iter().map(|line| line.cells[cell]).sum::<f64>() / total;
        lines.iter().map(|line| line.total * (line.cells[cell] / line.total - usual).powi(2)).sum()
    };
    let named = (0..cross.cells.len()).filter(|&cell| Some(cell) != cross.cells.others);
    named.max_by(|&a, &b| variation(a).total_cmp(&variation(b))).unwrap_or(0)
}

/// Where a cell looks empty or full, one row may still be in it or outside it, so its text is a bound.
fn share(cross: &Cross<'_>, line: &Line, cell: usize) -> Level {
    let (value, bound) = (line.cells[cell] / line.total, round_step(200.0 / line.size) / 100.0);
    let text = match value {
        _ if cross.y.privacy == Privacy::Rows => percent(value),
        // A bound on rows says nothing of their weight.
        0.0 if cross.has_sampling_weights => "nearly none".to_owned(),
        1.0 if cross.has_sampling_weights => "nearly all".to_owned(),
        0.0 => format!("under {}", percent(bound)),
        1.0 => format!("over {}", percent(1.0 - bound)),
        _ => roughly(percent(value), cross, line),
    };
    Level { value, text, span: None }
}

/// A value of y. All lines but the small ones have the same digits.
pub(super) fn written(cross: &Cross<'_>, line: &Line, value: f64) -> String {
    cross.y.text(value, if line.size < LEAST_FOR_EXACT { line.size } else { cross.y.rows() })
}

fn roughly(text: String, cross: &Cross<'_>, line: &Line) -> String {
    if cross.y.privacy == Privacy::Counts && line.size < LEAST_FOR_EXACT {
        format!("≈{text}")
    } else {
        text
    }
}

/// The rows of a bin are taken as spread evenly around its value.
fn quantile(cross: &Cross<'_>, line: &Line, share: f64) -> f64 {
    let mut wanted = share * line.running.iter().sum::<f64>();
    for (&weight, &Bin { low, high, value, .. }) in line.running.iter().zip(&cross.y.all) {
        if weight > 0.0 && wanted <= weight {
            return value + (2.0 * wanted / weight - 1.0) * (value - low).min(high - value);
        }
        wanted -= weight;
    }
    cross.y.all[line.running.len() - 1].value
}
