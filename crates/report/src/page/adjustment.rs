//! The effect of a driver beside the earlier ones.
//!
//! The effect that `select` prints rests on exact values, which one outlier moves. Here it starts from the difference
//! that the picture shows, and the clamped columns only tell how much of that the earlier picks account for.

use depmeter::analysis::{Contrast, Effect};
use depmeter::{Error, Frame, Rows, Series};

use super::answers::Target;
use super::drivers::Driver;
use super::pictures::{Chart, Pictures};
use crate::bins::Binned;
use crate::privacy::Privacy;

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

/// The rows on which effects are adjusted.
pub(super) struct Adjustment<'a> {
    /// The target and its drivers.
    columns: Pictures<'a>,
    /// The study's given columns, clamped.
    given: Vec<Series<'a>>,
    structure: Rows,
}

/// The target by the drawn groups of a driver, row by row.
struct Grouped<'g> {
    x: &'g Binned<'g>,
    y: &'g Binned<'g>,
    groups: Vec<Option<usize>>,
    /// What each row adds to the level of its group, or NaN.
    values: Vec<f64>,
}

impl<'a> Adjustment<'a> {
    pub(super) fn new(
        target: &Target<'a>,
        drivers: &[Driver<'_>],
        pictures: &Pictures<'_>,
    ) -> Result<Self, Error> {
        let (sample, mut given) = (&target.sample, Vec::new());
        let frame = sample.frame()?;
        for series in &frame.series()[sample.places().len()..] {
            given.extend(clamped(&Binned::new(series.clone(), String::new(), Privacy::Counts))?);
        }
        let places = drivers.iter().map(|driver| driver.place).chain([target.place]);
        let columns = places.filter_map(|place| Some((place, sample.series(place)?.clone())));
        Ok(Self {
            columns: pictures.of_other_rows(columns),
            given,
            structure: frame.structure().clone(),
        })
    }

    pub(super) fn difference(
        &self,
        driver: &Driver<'_>,
        earlier: &[Driver<'_>],
    ) -> Option<Difference> {
        let chart = driver.chart.as_ref().filter(|chart| chart.has_differences())?;
        let mut given = self.given.clone();
        for column in earlier.iter().filter_map(|own| self.columns.column(own.place)) {
            given.extend(clamped(column).unwrap_or_default());
        }
        let rows = Grouped::new(chart, &self.columns)?;
        let effect = rows.effect(driver.is_steady, &given, &self.structure).ok()??;
        let Contrast::Values { high, low } = effect.contrast else { return None };
        let [high, low] = [high as usize, low as usize];

        // An outcome with two values has its effect in percentage points.
        let lowest = rows.values.iter().copied().fold(f64::MAX, f64::min);
        let unit = effect.event.map_or(1.0, |highest| (highest - lowest) / 100.0);
        let correction = if given.is_empty() {
            0.0
        } else {
            unit * effect.size - (rows.mean(high) - rows.mean(low))
        };
        let alone = chart.level(chart.line(high)?).value - chart.level(chart.line(low)?).value;
        let adjusted = Some(alone + correction).filter(|adjusted| adjusted.is_finite())?;
        Some(Difference {
            groups: if adjusted.is_sign_negative() { [low, high] } else { [high, low] },
            alone: adjusted.signum() * alone,
            adjusted: adjusted.abs(),
            margin: unit * (effect.interval.high - effect.interval.low) / 2.0,
        })
    }
}

impl<'g> Grouped<'g> {
    fn new(chart: &Chart<'_>, columns: &'g Pictures<'g>) -> Option<Self> {
        let [x, y] = [columns.column(chart.places[0])?, columns.column(chart.places[1])?];
        let is_drawn =
            |&group: &usize| chart.line(group).is_some() && Some(group) != chart.groups.others;
        let (mut groups, mut values) = (Vec::new(), Vec::new());
        for row in 0..x.series.rows() {
            groups.push(x.bin(row).map(|bin| chart.groups.of_bins[bin]).filter(is_drawn));
            values.push(chart.gauge.of_row(&chart.cross, y, row).unwrap_or(f64::NAN));
        }
        Some(Self { x, y, groups, values })
    }

    /// Steady groups with an order compare the last with the first, and others the highest with the lowest.
    fn effect(
        &self,
        is_steady: bool,
        given: &[Series<'_>],
        structure: &Rows,
    ) -> Result<Option<Effect>, Error> {
        let groups = self.groups.iter();
        let coded = match is_steady && self.x.bins.is_ordered {
            // Labels tell an order of groups from numbers.
            true => Series::integers("", groups.map(|&group| Some(group? as i64)))?
                .with_labels(self.x.bins.each().labels),
            false => Series::categories("", groups.map(|&group| Some(group? as u32)))?,
        };
        let outcome = Series::floats("", &self.values)?;
        let mut series = vec![self.x.series.passing_on(coded), self.y.series.passing_on(outcome)];
        series.extend_from_slice(given);
        let places = Vec::from_iter(2..series.len());
        let numbers = self.x.bins.has_ranges.then_some(series.len());
        if numbers.is_some() {
            series.push(clamped(self.x)?.remove(0));
        }
        let frame = Frame::new(series)?.structured(structure.clone())?;
        Ok(Effect::of_groups(&frame, [0, 1], numbers, &places))
    }

    /// The weighted mean of one group.
    fn mean(&self, group: usize) -> f64 {
        let weights = self.y.series.column().weights();
        let is_in = |&row: &usize| self.groups[row] == Some(group) && !self.values[row].is_nan();
        let rows = || (0..self.values.len()).filter(is_in);
        let total: f64 = rows().map(|row| weights.of(row)).sum();
        rows().map(|row| weights.of(row) / total * self.values[row]).sum()
    }
}

/// A column to adjust for, with its extremes moved in and its gaps as a value.
fn clamped<'c>(column: &Binned<'c>) -> Result<Vec<Series<'c>>, Error> {
    let series = &column.series;
    if series.is_categorical() {
        return series.with_gaps_as_values();
    }
    let value = |row: usize| column.clamped(row).unwrap_or(f64::NAN);
    let values = Vec::from_iter((0..series.rows()).map(value));
    series.passing_on(Series::floats("", values)?).with_gaps_as_values()
}
