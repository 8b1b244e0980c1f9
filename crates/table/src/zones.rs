//! Time zones: by the names that Arrow and Python's frames give them, and by their abbreviations in text.

use depmeter_sample::{LocalTime, Series, Zone};
use jiff::Timestamp;
use jiff::tz::TimeZone;

/// The seconds by which India's time is ahead of UTC.
pub(crate) const INDIA: i32 = 5 * 3600 + 1800;

/// The seconds by which the zone with this abbreviation is ahead of UTC. Some have several meanings, as CST has, but
/// within one column only the differences matter.
pub(crate) fn offset(abbreviation: &str) -> Option<i32> {
    let hours: f64 = match abbreviation {
        "HST" => -10.0,
        "AKST" | "HDT" => -9.0,
        "PST" | "AKDT" => -8.0,
        "MST" | "PDT" => -7.0,
        "CST" | "MDT" => -6.0,
        "EST" | "CDT" | "COT" | "PET" => -5.0,
        "AST" | "EDT" | "CLT" => -4.0,
        "NST" => -3.5,
        "ADT" | "BRT" | "ART" | "CLST" => -3.0,
        "NDT" => -2.5,
        "BRST" => -2.0,
        "Z" | "UTC" | "GMT" | "WET" => 0.0,
        "WEST" | "BST" | "CET" | "MET" | "MEZ" | "WAT" => 1.0,
        "CEST" | "MEST" | "MESZ" | "EET" | "SAST" | "CAT" => 2.0,
        "EEST" | "MSK" | "EAT" | "TRT" => 3.0,
        "MSD" | "GST" => 4.0,
        "PKT" => 5.0,
        "IST" => return Some(INDIA),
        "WIB" | "ICT" => 7.0,
        "HKT" | "SGT" | "MYT" | "PHT" | "AWST" | "WITA" => 8.0,
        "JST" | "KST" | "WIT" => 9.0,
        "ACST" => 9.5,
        "AEST" => 10.0,
        "ACDT" => 10.5,
        "AEDT" => 11.0,
        "NZST" => 12.0,
        "NZDT" => 13.0,
        _ => return None,
    };
    Some((hours * 3600.0) as i32)
}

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
