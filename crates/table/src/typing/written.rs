//! From values back to text, for the labels of categories and segments.

use depmeter_sample::{Series, TimeKind};
use jiff::civil::Time;
use jiff::tz::Offset;
use jiff::{SignedDuration, Timestamp};

/// Each distinct value as a category, in their order. Times are named as ISO 8601 writes them.
///
/// ```
/// let days = depmeter_sample::Series::integers("day", [Some(86_400_000_000_000), Some(0)])?;
/// let categories = depmeter_table::as_categories(&days.into_times());
/// assert_eq!(categories.labels(), ["1970-01-01", "1970-01-02"]);
/// # Ok::<(), depmeter_sample::Error>(())
/// ```
pub fn as_categories(series: &Series<'_>) -> Series<'static> {
    series.to_categories_named(|row| text(series, row))
}

/// The value of one row, if it has one.
pub(crate) fn text(series: &Series<'_>, row: usize) -> Option<String> {
    time(series, row).or_else(|| series.text(row))
}

fn time(series: &Series<'_>, row: usize) -> Option<String> {
    let scale = series.time_scale()?;
    let nanoseconds = series.whole(row)?.checked_mul((scale.seconds * 1e9).round() as i128)?;
    let span = SignedDuration::try_from_nanos_i128(nanoseconds)?;
    match scale.kind {
        TimeKind::Duration => Some(format!("{span:#}")),
        TimeKind::OfDay => Some(Time::MIN.wrapping_add(span).to_string()),
        TimeKind::Date if scale.is_utc => {
            let ahead = series.zone().map_or(0, |zone| zone.offset(span.as_secs_f64()));
            let moment = Timestamp::from_duration(span).ok()?;
            Some(moment.display_with_offset(Offset::from_seconds(ahead).ok()?).to_string())
        }
        TimeKind::Date => {
            let local = Offset::UTC.to_datetime(Timestamp::from_duration(span).ok()?);
            let is_midnight = local.time() == Time::MIN;
            Some(if is_midnight { local.date().to_string() } else { local.to_string() })
        }
    }
}
