//! The top of the page about a target: any leaks, its overall level, and its drivers.

use depmeter::Remark;

use super::drivers::{Backdrop, key};
use super::pairs::strongest_first;
use super::{CARDS, Page};
use crate::page::answers::Target;
use crate::page::cuts::IN_SHORT;
use crate::page::document::Section;
use crate::page::drivers::{self, Driver};
use crate::page::found::Found;
use crate::page::html::{Html, beside, html, listed, name, panel, with_names};
use crate::page::pictures::{Chart, Gauge};
use crate::page::words::{self, counted};
use crate::privacy::Privacy;

/// The classes of a target that the heading names.
const NAMED: usize = 4;

impl<'p> Page<'p> {
    /// The warning on the columns that may be leaks, if there are any.
    pub(super) fn leaks(&self) -> Option<Html> {
        let remarks = &self.answers.target.as_ref()?.pairs.remarks;
        let leak = remarks.iter().find(|remark| matches!(remark, Remark::Leak { .. }))?;
        Some(html!(
            "<p class=warning>{}. A leak is a column that is only known once the outcome is, so it cannot help to predict it.</p>",
            with_names(&leak.describe(self.spelling))
        ))
    }

    pub(super) fn target(&mut self, target: &Target<'_>) -> Section {
        let (answers, pictures) = (self.answers, self.pictures);
        let picks = drivers::find(answers, target, pictures);
        let others = self.others(target, &picks);
        let whole = pictures.whole(target.place);
        if let Some(backdrop) =
            whole.as_ref().and_then(|whole| Backdrop::new(whole, picks.iter().chain(&others)))
        {
            self.add_drivers(&picks, &others, &backdrop);
        }
        let effects = self.effects(&picks, target);
        let mut keys = effects.order();
        let mut facts = self.views.sentences(&keys);
        facts.extend(self.about_picks(target, !others.is_empty()));
        facts.extend(answers.cuts.of(IN_SHORT).map(|cut| html!("{}", cut)));
        keys.extend(others.iter().map(key));

        let chart = (!picks.is_empty()).then(|| effects.add_to(&mut self.views));
        let is_clamped = self.privacy == Privacy::Counts
            && whole.as_ref().is_some_and(|whole| whole.cross.y.has_ranges);
        facts.extend(is_clamped.then(|| html!(
            "In each mean, the five highest values count as the lowest of them, and the five lowest as the highest of \
             them. So no extreme value shows."
        )));
        let body =
            html!("{}{}", beside(chart, [panel("In short", facts)]), self.views.cards(&keys));
        let title = whole.as_ref().and_then(overall);
        let title =
            title.unwrap_or_else(|| html!("What goes with {}", name(answers.name(target.place))));
        Section { id: "selection", label: "Drivers", title, body }
    }

    /// The strong pairs that fill a row of cards, where there are fewer picks.
    fn others(&self, target: &Target<'_>, picks: &[Driver<'_>]) -> Vec<Driver<'p>> {
        let mut others = Vec::new();
        for found in strongest_first(&target.pairs).into_iter().filter(|found| found.is_discovery())
        {
            let place = found.columns("x")[0];
            if picks.len() + others.len() < CARDS && picks.iter().all(|pick| pick.place != place) {
                others.push(Driver::new(self.answers, target, self.pictures, place));
            }
        }
        others
    }

    fn about_picks(&self, target: &Target<'_>, has_links: bool) -> Vec<Html> {
        let title = name(self.answers.name(target.place));
        let Some(last) = target.selection.iter().flat_map(Found::all).last() else {
            let is_tested =
                Found::all(&target.pairs).any(|found| found.number("q_value").is_some());
            return vec![match (has_links, is_tested) {
                (true, _) => html!(
                    "No column was picked as a driver of {}, though some go with it by themselves.",
                    title
                ),
                (false, true) => html!("No column was found to go with {} beyond chance.", title),
                (false, false) => html!("No column could be tested against {}.", title),
            }];
        };
        let picked = counted(
            last.row + 1,
            "column was picked as a driver. It explains",
            "columns were picked as drivers, since each adds to those before it. Together they explain",
        );
        let share = last.number("score").map(|score| words::share(score * score));
        vec![
            html!("{} about {} of how {} varies.", picked, share, title),
            html!(
                "A driver goes with {} in this table. That is no proof that it is a cause.",
                title
            ),
        ]
    }
}

/// The rate or the level of a target in all rows.
fn overall(whole: &Chart<'_>) -> Option<Html> {
    let (cross, line) = (&whole.cross, whole.lines.first()?);
    let title = name(&cross.y.name);
    let mut cells = match whole.gauge {
        Gauge::Share(_) if whole.has_classes() => {
            Vec::from_iter((0..cross.cells.len()).filter(|&cell| Some(cell) != cross.cells.others))
        }
        Gauge::Share(cell) => vec![cell],
        mean => {
            let centre = if Gauge::prefers_median(cross.y) { Gauge::Median } else { mean };
            return Some(html!("{} {} {}", title, centre.verb(), centre.level(cross, line).text));
        }
    };
    cells.sort_by(|&a, &b| line.cells[b].total_cmp(&line.cells[a]));
    let of_cell = |(index, &cell): (usize, &usize)| {
        let share = Gauge::Share(cell).level(cross, line).text;
        html!(
            "{} in {}{}",
            name(&cross.cells.labels[cell]),
            share,
            (index == 0).then_some(" of the rows")
        )
    };
    Some(html!("{} is {}", title, listed(cells.iter().take(NAMED).enumerate().map(of_cell))))
}
