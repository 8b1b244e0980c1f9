//! The chart that ranks the drivers of a target.

use depmeter::Remark;

use super::Page;
use super::drivers::key;
use crate::page::adjustment::Difference;
use crate::page::answers::Target;
use crate::page::drivers::Driver;
use crate::page::found::Found;
use crate::page::html::{Html, html, name};
use crate::page::pictures::{Bar, Chart, ranking};
use crate::page::views::{Key, Views};
use crate::page::words;

pub(super) struct Effects {
    /// The longest first.
    bars: Vec<Bar>,
    title: Html,
    axis: String,
    key: &'static str,
}

impl Effects {
    /// The views of the drivers, in the order of the bars.
    pub(super) fn order(&self) -> Vec<Key> {
        self.bars.iter().filter_map(|bar| bar.view.clone()).collect()
    }

    pub(super) fn add_to(self, views: &mut Views) -> Html {
        views.chart("drivers", self.title, ranking(self.bars, self.axis, self.key))
    }
}

impl Page<'_> {
    /// A bar for each pick: its effect, or if the target has no mean, the score that it adds.
    pub(super) fn effects(&self, picks: &[Driver<'_>], target: &Target<'_>) -> Effects {
        let with_effect =
            picks.iter().find_map(|pick| pick.effect.as_ref().and(pick.chart.as_ref()));
        let mut bars = Vec::new();
        for (pick, step) in picks.iter().zip(target.selection.iter().flat_map(Found::all)) {
            let mut bar = match pick.effect.as_ref().zip(pick.chart.as_ref()) {
                Some((effect, chart)) => of_effect(effect, chart, step.row),
                None if with_effect.is_some() => Bar {
                    detail: "its own effect cannot be told".to_owned(),
                    text: "–".to_owned(),
                    ..Bar::default()
                },
                None => {
                    let gain = step.number("gain").unwrap_or(0.0);
                    Bar { value: gain, text: words::score(gain), ..Bar::default() }
                }
            };
            // Such as "only with age", for a column that has no effect on average.
            if let Some(note) = step.text("note").filter(|note| note.starts_with("only with")) {
                bar.detail += &format!(" (counts {note})");
            }
            bar.is_warning = is_leak(target, step.columns("column")[0]);
            let warning = if bar.is_warning { " (may be a leak)" } else { "" };
            bar.name = format!("{}{warning}", self.pictures.name(pick.place));
            bars.push(Bar { view: Some(key(pick)), ..bar });
        }
        bars.sort_by(|a, b| b.value.total_cmp(&a.value));
        let title = name(self.answers.name(target.place));
        match with_effect {
            Some(chart) => Effects {
                bars,
                title: html!("How much {} differs by each driver", title),
                axis: chart.difference_title(),
                key: match picks.len() {
                    1 => "Bar: the difference between the two groups. Whisker: its 95% interval.",
                    _ => {
                        "Bar: the difference between the two groups, after allowing for the drivers that were picked \
                          before. Whisker: its 95% interval. Ring: the difference without that allowance."
                    }
                },
            },
            None => Effects {
                bars,
                title: html!("How much each driver tells of {}", title),
                axis: "Score beside the drivers that were picked before".to_owned(),
                key: words::SCORE,
            },
        }
    }
}

/// Of the pick that has this many before it.
fn of_effect(effect: &Difference, chart: &Chart<'_>, earlier: usize) -> Bar {
    let [high, low] = effect.groups.map(|group| &chart.groups.labels[group]);
    let interval = [effect.adjusted - effect.margin, effect.adjusted + effect.margin];
    let [from, to, alone] =
        [interval[0], interval[1], effect.alone].map(|own| chart.difference_text(own));
    Bar {
        detail: format!("“{high}” vs “{low}”"),
        value: chart.in_units(effect.adjusted),
        text: format!("+{}", chart.difference_text(effect.adjusted)),
        interval: Some(interval.map(|end| chart.in_units(end))),
        ring: (earlier > 0).then(|| chart.in_units(effect.alone)),
        tip: format!("95% interval: {from} to {to}\nby itself: {alone}\npick {}", earlier + 1),
        ..Bar::default()
    }
}

fn is_leak(target: &Target<'_>, place: usize) -> bool {
    target.pairs.remarks.iter().any(|remark| match remark {
        Remark::Leak { suspects, .. } => suspects.iter().any(|suspect| suspect.place == place),
        _ => false,
    })
}
