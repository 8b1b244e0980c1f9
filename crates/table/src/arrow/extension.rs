//! Types that Arrow lacks, and that a field declares in its metadata.

use arrow_schema::Field;
use serde_json::Value;

use crate::Frequency;

const NAME: &str = "ARROW:extension:name";
const SETTINGS: &str = "ARROW:extension:metadata";

/// Our own marks. No file has them.
const INT128: &str = "depmeter.int128";
const UINT128: &str = "depmeter.uint128";

pub(super) enum Extension {
    /// The ordinals of pandas periods.
    Period(Frequency),
    /// The bins of `pandas.cut`: a left and a right end, which stand between these brackets.
    Interval([char; 2]),
    /// Sixteen bytes, the lowest first. See [`int128`](super::int128).
    Int128 { is_signed: bool },
}

impl Extension {
    pub(super) fn of(field: &Field) -> Option<Self> {
        let setting = |key: &str| {
            let settings: Value = field.metadata().get(SETTINGS)?.parse().ok()?;
            Some(settings[key].as_str()?.to_owned())
        };
        match field.metadata().get(NAME)?.as_str() {
            "pandas.period" => Frequency::parse(&setting("freq")?).map(Self::Period),
            "pandas.interval" => Some(Self::Interval(match setting("closed")?.as_str() {
                "left" => ['[', ')'],
                "right" => ['(', ']'],
                "both" => ['[', ']'],
                _ => ['(', ')'],
            })),
            INT128 => Some(Self::Int128 { is_signed: true }),
            UINT128 => Some(Self::Int128 { is_signed: false }),
            _ => None,
        }
    }
}

pub(super) fn as_int128(field: &Field, is_signed: bool) -> Field {
    let mark = if is_signed { INT128 } else { UINT128 };
    let metadata = std::collections::HashMap::from([(NAME.to_owned(), mark.to_owned())]);
    field.clone().with_metadata(metadata)
}
