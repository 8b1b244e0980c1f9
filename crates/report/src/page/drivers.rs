//! The picks of a selection, each with its picture's groups and its effect between two of them.
//!
//! The effect that `select` prints rests on exact values, which one outlier moves. Here it starts from the difference
//! that the picture shows, and the clamped columns only tell how much of that the earlier picks account for.

use depmeter::analysis::{Contrast, Effect};
use depmeter::{Error, Frame, Series, Study};
use rayon::prelude::*;

use super::answers::{Answers, Target};
use super::counts::Line;
use super::found::Found;
use super::pictures::{Chart, Pictures, RANGES};
use crate::bins::Binned;
use crate::privacy::Privacy;

/// As in `select`, a steady link compares the outer quarters.
const QUARTERS: usize = 4;

pub(super) struct Driver<'d> {
    /// That of its column, or of the column's gaps if they tell more.
    pub(super) place: usize,
    pub(super) chart: Option<Chart<'d>>,
    /// Whether the target only rises or only falls along it.
    is_steady: bool,
    pub(super) effect: Option<Difference>,
}

/// The level of the target in one group of a driver, less that in another.
pub(super) struct Difference {
    pub(super) groups: [usize; 2],
    /// As the picture shows it.
    pub(super) alone: f64,
    /// Beside the earlier picks. The groups are so ordered that this is not negative.
    pub(super) adjusted: f64,
    /// Half the width of its 95% interval.
    pub(super) margin: f64,
}

impl<'d> Driver<'d> {
    /// The column at a place, as yet without an effect. A pair that shows nothing by itself counts as steady, since
    /// its highest and lowest groups would be chance.
    pub(super) fn new(
        answers: &Answers<'_>,
        target: &Target<'_>,
        pictures: &'d Pictures<'_>,
        place: usize,
    ) -> Self {
        let places = [place, target.place];
        let pair = answers.pair(places).filter(|found| found.is_discovery());
        let is_steady = !matches!(pair.and_then(|found| found.text("shape")), Some("u" | "wave"));
        let chart = pictures.chart(places, if is_steady { QUARTERS } else { RANGES });
        Self { place, chart, is_steady, effect: None }
    }

    /// The two lines of its picture that its effect compares.
    pub(super) fn ends(&self) -> Option<[&Line; 2]> {
        let (chart, [high, low]) = (self.chart.as_ref()?, self.effect.as_ref()?.groups);
        Some([chart.line(high)?, chart.line(low)?])
    }
}

/// In the order of the picks.
pub(super) fn find<'d>(
    answers: &Answers<'_>,
    target: &Target<'_>,
    pictures: &'d Pictures<'_>,
) -> Vec<Driver<'d>> {
    let mut drivers = Vec::new();
    for step in target.selection.iter().flat_map(Found::all) {
        let column = step.columns("column")[0];
        let score = |place: usize| answers.pair([place, target.place])?.number("score");
        let gaps = answers.study.gaps_of(column).filter(|&gaps| score(gaps) > score(column));
        drivers.push(Driver::new(answers, target, pictures, gaps.unwrap_or(column)));
    }
    let sample = &target.sample;
    let places = drivers.iter().map(|driver| driver.place).chain([target.place]);
    let rows = pictures
        .of_other_rows(places.filter_map(|place| Some((place, sample.series(place)?.clone()))));
    let of_driver = |index: usize| effect(&drivers[index], &drivers[..index], sample, &rows);
    let effects: Vec<_> = (0..drivers.len()).into_par_iter().map(of_driver).collect();
    drivers.iter_mut().zip(effects).for_each(|(driver, effect)| driver.effect = effect);
    drivers
}

/// `rows` has the columns of the `sample`.
fn effect(
    driver: &Driver<'_>,
    earlier: &[Driver<'_>],
    sample: &Study<'_>,
    rows: &Pictures<'_>,
) -> Option<Difference> {
    let chart = driver.chart.as_ref().filter(|chart| chart.has_differences())?;
    let [x, y] = [rows.column(chart.places[0])?, rows.column(chart.places[1])?];
    let group = |row: usize| {
        let group = chart.groups.of_bins[x.bin(row)?];
        chart.line(group).filter(|_| Some(group) != chart.groups.others).map(|_| group)
    };
    let groups = Vec::from_iter((0..x.series.rows()).map(group));
    let values = Vec::from_iter(
        (0..groups.len()).map(|row| chart.gauge.of_row(&chart.cross, y, row).unwrap_or(f64::NAN)),
    );

    // Groups with an order compare the last with the first, and others the highest with the lowest.
    let coded = match driver.is_steady && chart.cross.x.is_ordered {
        true => Series::integers("", groups.iter().map(|&group| Some(group? as i64))),
        false => Series::categories("", groups.iter().map(|&group| Some(group? as u32))),
    };
    let mut series = vec![
        x.series.passing_on(coded.ok()?.with_labels(chart.groups.labels.clone())),
        y.series.passing_on(Series::floats("", values.clone()).ok()?),
    ];
    let whole = sample.frame().ok()?;
    for given in &whole.series()[sample.places().len()..] {
        series.extend(clamped(&Binned::new(given.clone(), String::new(), Privacy::Counts)).ok()?);
    }
    for own in earlier.iter().filter_map(|own| rows.column(own.place)) {
        series.extend(clamped(own).unwrap_or_default());
    }
    let given = Vec::from_iter(2..series.len());
    let numbers = x.bins.has_ranges.then_some(series.len());
    if numbers.is_some() {
        series.push(clamped(x).ok()?.remove(0));
    }
    let frame = Frame::new(series).ok()?.structured(whole.structure().clone()).ok()?;
    let effect = Effect::of_groups(&frame, [0, 1], numbers, &given)?;
    let Contrast::Values { high, low } = effect.contrast else { return None };
    let mut ends = [high as usize, low as usize];

    // An outcome with two values has its effect in percentage points.
    let lowest = values.iter().copied().fold(f64::MAX, f64::min);
    let unit = effect.event.map_or(1.0, |highest| (highest - lowest) / 100.0);
    let [exact_high, exact_low] = ends.map(|end| mean(y, &values, |row| groups[row] == Some(end)));
    let correction =
        if given.is_empty() { 0.0 } else { unit * effect.size - (exact_high - exact_low) };
    let mut alone =
        chart.level(chart.line(ends[0])?).value - chart.level(chart.line(ends[1])?).value;
    let adjusted = alone + correction;
    if adjusted < 0.0 {
        ends.reverse();
        alone = -alone;
    }
    let margin = unit * (effect.interval.high - effect.interval.low) / 2.0;
    adjusted.is_finite().then_some(Difference {
        groups: ends,
        alone,
        adjusted: adjusted.abs(),
        margin,
    })
}

/// The weighted mean of the values of y in some rows.
fn mean(y: &Binned<'_>, values: &[f64], keep: impl Fn(usize) -> bool) -> f64 {
    let weights = y.series.column().weights();
    let rows = || (0..values.len()).filter(|&row| keep(row) && !values[row].is_nan());
    let total: f64 = rows().map(|row| weights.of(row)).sum();
    rows().map(|row| weights.of(row) / total * values[row]).sum()
}

/// A column to adjust for, with its extremes moved in and its gaps as a value.
fn clamped<'c>(column: &Binned<'c>) -> Result<Vec<Series<'c>>, Error> {
    let series = &column.series;
    if series.is_categorical() {
        return series.with_gaps_as_values();
    }
    let values =
        Vec::from_iter((0..series.rows()).map(|row| column.clamped(row).unwrap_or(f64::NAN)));
    series.passing_on(Series::floats("", values)?).with_gaps_as_values()
}
