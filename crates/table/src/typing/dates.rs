//! A column as dates, times or durations: which format fits all of it.

use std::collections::BTreeSet;

use depmeter_sample::{LocalTime, Series, Zone};

use crate::Reader;
use crate::typing::cells::{Cells, Quick};
use crate::typing::number::{Value, is_number};
use crate::typing::reading::{Fault, Present, Reading};
use crate::typing::time::{DATE_FORMATS, DateFormat, DateOrder};
use crate::zones::INDIA;

/// The texts from which the format is narrowed down.
const SAMPLE: usize = 20;

/// Years of two digits show their century only if they leave out a stretch this long.
const MIN_GAP_YEARS: i16 = 5;

struct Fit {
    format: DateFormat,
    /// For each distinct text.
    times: Vec<Option<i128>>,
    cells: usize,
}

/// Nothing if the column does not hold times.
pub(crate) fn reading(reader: &Reader, present: &Present<'_>) -> Result<Option<Reading>, Fault> {
    let fit = |format: DateFormat| {
        let mut times = vec![None; present.counts.len()];
        present
            .texts
            .iter()
            .for_each(|&index| times[index] = format.nanoseconds(present.text(index)));
        let cells =
            present.count(present.texts.iter().copied().filter(|&index| times[index].is_some()));
        Fit { format, times, cells }
    };
    let finish = |fit: Fit, quick: Quick| {
        check_zones(fit.format, present)?;
        let values = fit.times.into_iter().map(|time| time.map(Value::Whole)).collect();
        Ok(Some(Reading { values, quick, format: Some(fit.format) }))
    };
    if let quick @ Quick::Times(format) = present.cells.quick {
        return finish(fit(format), quick);
    }
    let sample = || present.texts.iter().take(SAMPLE).map(|&index| present.text(index));
    let is_allowed = |format: &DateFormat| {
        format.order.zip(reader.date_order).is_none_or(|(own, asked)| own == asked)
    };
    let is_likely = |format: &DateFormat| {
        2 * sample().filter(|cell| format.nanoseconds(cell).is_some()).count() >= sample().count()
    };
    let mut fits: Vec<Fit> =
        DATE_FORMATS.into_iter().filter(is_allowed).filter(is_likely).map(fit).collect();
    let all = present.count(present.texts.iter().copied());
    let most = fits.iter().map(|fit| fit.cells).max().unwrap_or(0);
    if 2 * most <= all || sample().any(is_number) && (most < all || !are_months(present)) {
        return Ok(None);
    }
    fits.retain(|fit| fit.cells == most);
    for fit_of_format in &mut fits {
        *fit_of_format = fit(with_century(fit_of_format.format, present)?);
    }
    let rivals = fits.iter().filter(|fit| fit.format.order.is_some()).count();
    let mut chosen = choose(fits, present)?;
    chosen.format = chosen.format.zoned_as(sample().next().unwrap_or_default());
    // Later cells may yet tell the day from the month, or show another century.
    let is_settled = rivals <= 1 && !chosen.format.has_short_year() && chosen.format.has_date();
    let quick = if is_settled { Quick::Times(chosen.format) } else { Quick::Nothing };
    finish(chosen, quick)
}

/// Whether numbers that all have the form of 01.2019 are months. Those with one whole part, as exchange rates have, are
/// in the right order as numbers in either case.
fn are_months(present: &Present<'_>) -> bool {
    let month = |&index: &usize| present.text(index).split('.').next();
    let first = present.texts.first().and_then(month);
    present.texts.len() >= 3 && present.texts.iter().any(|index| month(index) != first)
}

/// IST is read as India's time. Beside GMT it is Ireland's, and those rows would fall out of their order.
fn check_zones(format: DateFormat, present: &Present<'_>) -> Result<(), Fault> {
    let Some(usual) = format.offset else { return Ok(()) };
    let has = |zone: &str| present.texts.iter().find(|&&index| present.text(index).ends_with(zone));
    let doubtful = match usual {
        0 => has("IST"),
        INDIA => has("GMT"),
        _ => None,
    };
    doubtful.map_or(Ok(()), |&index| Err(Fault::UnknownForm(present.place(index))))
}

/// The offset of each row, if the times have a zone whose clocks change.
pub(crate) fn offsets(format: DateFormat, cells: &Cells) -> Option<Vec<i32>> {
    let usual = format.offset?;
    let mut offsets = vec![usual; cells.rows];
    for kept in &cells.kept {
        if let Some(moment) = format.moment(&cells.texts[kept.text as usize]) {
            offsets[kept.row as usize] = moment.offset;
        }
    }
    offsets.iter().any(|&offset| offset != usual).then_some(offsets)
}

/// The same times, in the zone that those offsets show.
pub(crate) fn with_offsets<'a>(times: Series<'a>, offsets: &[i32]) -> Series<'a> {
    let step = times.time_scale().map_or(1.0, |scale| scale.seconds);
    let local = |(row, &offset): (usize, &i32)| {
        Some(LocalTime { seconds: times.number(row)? * step, offset })
    };
    let zone = Zone::new(offsets.iter().enumerate().filter_map(local).collect());
    times.in_zone(zone)
}

/// Years of two digits lie in the hundred years that keep them closest together.
fn with_century(format: DateFormat, present: &Present<'_>) -> Result<DateFormat, Fault> {
    let year = |&index: &usize| Some(format.year(present.text(index))? % 100);
    let years: BTreeSet<i16> =
        present.texts.iter().filter(|_| format.has_short_year()).filter_map(year).collect();
    let next = years.iter().skip(1).copied().chain(years.first().map(|first| first + 100));
    let Some((&last, next)) = years.iter().zip(next).max_by_key(|&(year, next)| next - year) else {
        return Ok(format);
    };
    if next - last < MIN_GAP_YEARS {
        return Err(Fault::UnknownForm(present.place(present.texts[0])));
    }
    Ok(format.ending_in(last + if last < 69 { 2000 } else { 1900 }))
}

/// Among formats that fit equally many cells.
fn choose(mut fits: Vec<Fit>, present: &Present<'_>) -> Result<Fit, Fault> {
    // Any year up to 31 could be a day, so the year is taken to come first only on evidence.
    let year_first = fits.iter().position(|fit| fit.format.order == Some(DateOrder::YearFirst));
    if let Some(rival) = year_first.filter(|&index| index > 0).map(|index| fits.remove(index)) {
        let turns = |fit: &Fit| {
            let times =
                || present.cells.kept.iter().filter_map(|kept| fit.times[kept.text as usize]);
            let count = |is: fn(&i128, &i128) -> bool| {
                times().zip(times().skip(1)).filter(|(a, b)| is(a, b)).count()
            };
            count(i128::gt).min(count(i128::lt))
        };
        let span = |fit: &Fit| {
            fit.times
                .iter()
                .flatten()
                .max()
                .zip(fit.times.iter().flatten().min())
                .map_or(0, |(last, first)| last - first)
        };
        let fewest = fits.iter().map(turns).min().unwrap_or(0);
        if 2 * turns(&rival) < fewest {
            return Ok(rival);
        }
        if turns(&rival) < 2 * fewest && fits.iter().all(|fit| 3 * span(&rival) < span(fit)) {
            return Err(Fault::AmbiguousDate(present.place(present.texts[0])));
        }
    }
    let first = fits.remove(0);
    let rival =
        fits.iter().find(|other| first.format.order.is_some() && other.format.order.is_some());
    let differs =
        |&&index: &&usize| rival.is_some_and(|rival| rival.times[index] != first.times[index]);
    match present.texts.iter().find(differs) {
        Some(&index) => Err(Fault::AmbiguousDate(present.place(index))),
        None => Ok(first),
    }
}
