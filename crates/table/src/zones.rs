//! The time zones that Arrow and Python's frames name.

use depmeter_sample::{LocalTime, Series, Zone};
use jiff::Timestamp;
use jiff::tz::TimeZone;

/// The same times, in the zone with this IANA name. The clocks of any other, such as `+02:00`, never change.
///
/// ```
/// let days = depmeter_sample::Series::integers("at", [Some(0), Some(i64::MAX / 5)])?.into_times();
/// let local = depmeter_table::in_named_zone(days, "Europe/Berlin");
/// // The first of July 2020.
/// assert_eq!(local.zone().map(|zone| zone.offset(1_593_561_600.0)), Some(7200));
/// # Ok::<(), depmeter_sample::Error>(())
/// ```
pub fn in_named_zone<'a>(times: Series<'a>, name: &str) -> Series<'a> {
    match changes(&times, name) {
        Some(changes) => times.in_zone(Zone::new(changes)),
        None => times,
    }
}

/// The offset at the first of some times, and each change until the last.
fn changes(times: &Series<'_>, name: &str) -> Option<Vec<LocalTime>> {
    let (zone, step) = (TimeZone::get(name).ok()?, times.time_scale()?.seconds);
    let range = times.range_between(f64::MIN, f64::MAX)?;
    let [first, last] = range.map(|ticks| Timestamp::from_second((ticks * step) as i64).ok());
    let (first, last) = (first?, last?);
    let later = zone.following(first).map(|change| change.timestamp());
    let local = |moment: Timestamp| LocalTime {
        seconds: moment.as_second() as f64,
        offset: zone.to_offset(moment).seconds(),
    };
    Some([first].into_iter().chain(later.take_while(|&moment| moment <= last)).map(local).collect())
}
