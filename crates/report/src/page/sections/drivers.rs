//! The picture of each driver of a target, and the sentence that it shows.

use serde_json::Value;

use super::Page;
use crate::page::counts::Line;
use crate::page::drivers::Driver;
use crate::page::html::{Html, html, listed_up_to, name};
use crate::page::pictures::{Chart, Course, Level, Scale, Style};
use crate::page::views::{Key, View};

/// A link is said to turn round only if it does so in groups that hold this share of the rows.
const REVERSED_SHARE: f64 = 0.75;

/// A sentence tells of a difference only if that takes this share of the picture's scale, which is about five pixels on a phone.
const VISIBLE: f64 = 0.025;

/// The groups of an earlier pick in which that is sought.
const STRATA: usize = 5;

/// The earlier picks that a sentence names.
const NAMED: usize = 4;

/// What the pictures of all drivers share.
pub(super) struct Backdrop<'b> {
    scale: Scale<'b>,
    overall: Level,
}

/// A contrast that turns round among rows that are alike in another column: Simpson's paradox.
struct Reversal {
    sentence: Html,
    drawing: Value,
}

pub(super) fn key(driver: &Driver<'_>) -> Key {
    Key::new("driver", &[driver.place])
}

impl<'b> Backdrop<'b> {
    /// `whole` is the target as one line.
    pub(super) fn new<'d>(
        whole: &Chart<'b>,
        drivers: impl Iterator<Item = &'d Driver<'d>>,
    ) -> Option<Self> {
        let overall = whole.level(whole.lines.first()?);
        let mut extent = vec![overall.value];
        for chart in drivers.flat_map(|driver| &driver.chart) {
            extent.extend(chart.extent(&chart.lines));
        }
        Some(Self { scale: whole.gauge.scale(&whole.cross, &extent), overall })
    }
}

impl Page<'_> {
    /// Adds the views of the picks, and of some other columns that go with the target.
    pub(super) fn add_drivers(
        &mut self,
        picks: &[Driver<'_>],
        others: &[Driver<'_>],
        backdrop: &Backdrop<'_>,
    ) {
        for (index, pick) in picks.iter().enumerate() {
            let view = self.of_pick(picks, index, self.plain(pick, backdrop));
            self.views.add(key(pick), view);
        }
        for other in others {
            let mut view = self.plain(other, backdrop);
            view.sentence += html!(" It was not picked as a driver, since it adds too little.");
            self.views.add(key(other), view);
        }
    }

    /// The sentence is of the groups that the effect compares, or if those look alike, of the highest and the lowest.
    fn plain(&self, driver: &Driver<'_>, backdrop: &Backdrop<'_>) -> View {
        let title = name(self.answers.name(driver.place));
        let Some(chart) = &driver.chart else { return View { title, ..View::default() } };
        let is_visible = |ends: &[&Line; 2]| {
            let [first, second] = ends.map(|line| backdrop.scale.at(chart.level(line).value));
            chart.has_classes() || (first - second).abs() >= VISIBLE
        };
        let mut candidates = driver.ends().into_iter().chain(chart.extremes()).filter(is_visible);
        let sentence = candidates.find_map(|ends| chart.contrast(ends)).unwrap_or_else(|| {
            html!("{} is about the same in each group of {}.", name(&chart.cross.y.name), title)
        });
        View {
            title,
            sentence,
            details: Key::pair(chart.places).button(html!("See the pair by itself.")),
            drawing: Some(self.pictures.by_lines(chart, &backdrop.scale, &backdrop.overall)),
        }
    }

    /// A pick that shows nothing by itself, or the opposite of its effect, gets a line for each group of another pick.
    fn of_pick(&self, picks: &[Driver<'_>], index: usize, mut view: View) -> View {
        let (pick, earlier) = (&picks[index], &picks[..index]);
        let Some(chart) = &pick.chart else { return view };
        let title = |driver: &Driver<'_>| name(self.answers.name(driver.place));
        let is_linked = self.answers.pair(chart.places).is_some_and(|found| found.is_discovery());
        if let Some(other) = picks.get(usize::from(index == 0)).filter(|_| !is_linked) {
            view.sentence = html!(
                "By itself, {} shows no clear link. The picture has it within groups of {}.",
                title(pick),
                title(other)
            );
            view.drawing = self.pictures.split(chart.places, other.place).or(view.drawing);
        } else if let Some(reversal) =
            earlier.iter().find_map(|other| self.reversal(pick, other.place))
        {
            (view.sentence, view.drawing) = (reversal.sentence, Some(reversal.drawing));
        }
        if let Some(effect) = pick.effect.as_ref().filter(|_| index > 0) {
            let [high, low] = effect.groups.map(|group| name(&chart.groups.labels[group]));
            view.details = html!(
                "After allowing for {}, the group {} lies <b>{}</b> above the group {}. {}",
                listed_up_to(earlier.iter().map(title).collect(), NAMED),
                high,
                chart.difference_text(effect.adjusted),
                low,
                view.details
            );
        }
        view
    }

    /// There is one only if its picture shows both ways.
    fn reversal(&self, driver: &Driver<'_>, other: usize) -> Option<Reversal> {
        let (chart, effect) = (driver.chart.as_ref()?, driver.effect.as_ref()?);
        let contrast = chart
            .contrast(driver.ends()?)
            .filter(|_| effect.alone < 0.0 && effect.adjusted > effect.margin)?;
        let strata = self.pictures.column(other)?.bins.groups(STRATA);
        let mut courses = self.pictures.courses(chart, other, &strata);
        courses.push(Course {
            name: "all rows".to_owned(),
            style: Style::Overall,
            lines: chart.lines.clone(),
        });

        let scale = chart.scale_of(&courses);
        let (mut overall, mut sum, mut reversed, mut rows) = (0.0, 0.0, 0.0, 0.0);
        for course in &courses {
            let [Some(high), Some(low)] = effect.groups.map(|group| course.line(group)) else {
                continue;
            };
            let (gap, size) = (
                scale.at(chart.level(high).value) - scale.at(chart.level(low).value),
                high.size.min(low.size),
            );
            if course.style == Style::Overall {
                overall = gap;
            } else {
                rows += size;
                sum += size * gap;
                reversed += if gap > 0.0 { size } else { 0.0 };
            }
        }
        let is_visible =
            overall <= -VISIBLE && sum >= VISIBLE * rows && reversed > REVERSED_SHARE * rows;
        is_visible.then(|| Reversal {
            sentence: html!(
                "{} But among rows of similar {}, it is the other way round.",
                contrast,
                name(self.answers.name(other))
            ),
            drawing: chart.overlay(self.pictures.name(other), &courses),
        })
    }
}
