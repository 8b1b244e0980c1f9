//! The picks of a selection, each with its picture's groups and its effect between two of them.

use rayon::prelude::*;

use super::adjustment::{Adjustment, Difference};
use super::answers::{Answers, Target};
use super::counts::Line;
use super::found::Found;
use super::pictures::{Chart, Pictures, RANGES};

/// As in `select`, a steady link compares the outer quarters.
const QUARTERS: usize = 4;

pub(super) struct Driver<'d> {
    /// That of its column, or of the column's gaps if they tell more.
    pub(super) place: usize,
    pub(super) chart: Option<Chart<'d>>,
    /// Whether the target only rises or only falls along it.
    pub(super) is_steady: bool,
    pub(super) effect: Option<Difference>,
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
    if let Ok(adjustment) = Adjustment::new(target, &drivers, pictures) {
        let of_driver = |index: usize| adjustment.difference(&drivers[index], &drivers[..index]);
        let effects: Vec<_> = (0..drivers.len()).into_par_iter().map(of_driver).collect();
        drivers.iter_mut().zip(effects).for_each(|(driver, effect)| driver.effect = effect);
    }
    drivers
}
