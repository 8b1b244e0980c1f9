//! Effects, with their contrasts in words.

use depmeter_analysis::{Contrast, Effect};
use depmeter_sample::Series;

use super::words::{side_by_side, value_of};
use crate::Findings;

/// The fields of an effect, which stand last.
pub(super) const FIELDS: [&str; 4] = ["effect", "effect_low", "effect_high", "contrast"];

/// An effect, and what it compares.
pub(super) struct Described {
    effect: Effect,
    contrast: String,
}

impl Described {
    /// Of x on y.
    pub(super) fn new(effect: Effect, [x, y]: [&Series<'_>; 2]) -> Self {
        let compared = match effect.contrast {
            _ if x.is_time() => "late vs early".to_owned(),
            Contrast::Values { high, low } => {
                format!("{} vs {}", value_of(x, high), value_of(x, low))
            }
            Contrast::Quarters { high, low } if (high - low).is_finite() => {
                let [high, low] = side_by_side([high, low]);
                format!("high ({high}) vs low ({low})")
            }
            Contrast::Quarters { .. } => "high vs low".to_owned(),
        };
        Self::with_contrast(effect, compared, y)
    }

    /// Of a column's gaps on y.
    pub(super) fn of_gaps(effect: Effect, y: &Series<'_>) -> Self {
        Self::with_contrast(effect, "missing vs present".to_owned(), y)
    }

    fn with_contrast(effect: Effect, mut contrast: String, y: &Series<'_>) -> Self {
        if let Some(event) = effect.event {
            contrast += &format!(", in percentage points of {}", value_of(y, event));
        }
        Self { effect, contrast }
    }
}

/// Adds the [`FIELDS`], with an entry for each row.
pub(super) fn add(findings: &mut Findings, all: &[Option<Described>]) {
    let [size, low, high, contrast] = FIELDS;
    let effects = || all.iter().map(|own| own.as_ref().map(|own| own.effect));
    findings.add_numbers(size, effects().map(|effect| Some(effect?.size)));
    findings.add_numbers(low, effects().map(|effect| Some(effect?.interval.low)));
    findings.add_numbers(high, effects().map(|effect| Some(effect?.interval.high)));
    findings.add_text(contrast, all.iter().map(|own| own.as_ref().map_or("", |own| &own.contrast)));
}
