//! How far a column has moved between two tables, and which way.
//!
//! The size is the largest change in the share of the rows that some values hold: any set of categories, which is the
//! total variation distance, or any range of numbers, which is Kuiper's statistic (1960).

use depmeter_sample::Series;
use depmeter_table::listed_up_to;

use super::Change;
use super::stack::Role;
use crate::study::words::{percentages, side_by_side, value_of};

/// Numbers have moved one way if that part of the change is this many times the other. If not, their spread has changed.
const ONE_WAY: f64 = 2.0;

/// Categories are relabelled if those that are gone, and those that are new, each make this part of the change.
const RELABELLED_PART: f64 = 0.5;

/// The most labels that a note names of each table.
const LABELS_SHOWN: usize = 3;

/// The shares of one value in the rows that have any.
#[derive(Clone, Copy, Default)]
struct Shares {
    value: f64,
    old: f64,
    new: f64,
}

impl Shares {
    fn gain(self) -> f64 {
        self.new - self.old
    }
}

pub(super) struct Distributions<'d> {
    series: &'d Series<'d>,
    /// From the lowest value up.
    all: Vec<Shares>,
    /// The observations that have a value in each table.
    old_size: f64,
    new_size: f64,
}

impl<'d> Distributions<'d> {
    /// `parts` is 1 in the new rows.
    pub(super) fn new(series: &'d Series<'d>, parts: &Series<'_>) -> Self {
        let (ranking, weights) = (series.column().ranking(), series.column().weights());
        let (mut all, mut old_size, mut new_size) = (Vec::new(), 0.0, 0.0);
        for positions in ranking.groups() {
            let (mut old, mut new, mut value) = (0.0, 0.0, None);
            for row in ranking.order()[positions].iter().map(|&row| row as usize) {
                if series.has(row) {
                    let size = if parts.number(row) == Some(1.0) { &mut new } else { &mut old };
                    *size += weights.of(row);
                    value = series.number(row);
                }
            }
            old_size += old;
            new_size += new;
            all.extend(value.map(|value| Shares { value, old, new }));
        }
        for shares in &mut all {
            shares.old /= old_size;
            shares.new /= new_size;
        }
        Self { series, all, old_size, new_size }
    }

    /// Whether the new values begin where the old ones end.
    pub(super) fn is_later(&self) -> bool {
        self.all.iter().rposition(|own| own.old > 0.0)
            <= self.all.iter().position(|own| own.new > 0.0)
    }

    pub(super) fn change(&self, role: Role, p_value: f64) -> Change {
        let blank = Change {
            x: role.place(),
            y: None,
            kind: "distribution",
            size: 0.0,
            p_value,
            note: String::new(),
            links: [None; 2],
        };
        if let (Role::Gaps(_), [_, gaps]) = (role, &self.all[..]) {
            let [now, before] = percentages([gaps.new, gaps.old]);
            let way = if gaps.gain() > 0.0 { "more" } else { "fewer" };
            let note = format!("{way}: {now} are missing, was {before}");
            return Change { kind: "gaps", size: gaps.gain().abs(), note, ..blank };
        }
        if let Some(only) = self.all.iter().find(|own| own.old == 1.0 || own.new == 1.0) {
            let value =
                if self.series.is_time() { "one time".to_owned() } else { self.named(*only) };
            let table = if only.new == 1.0 { "new" } else { "old" };
            let [share, _] = percentages([only.old.min(only.new), 1.0]);
            let note = format!("always {value} in the {table} table, and in {share} of the other");
            return Change { kind: "constant", size: only.gain().abs(), note, ..blank };
        }
        if self.series.is_categorical() || self.all.len() == 2 && !self.series.is_time() {
            self.of_categories(blank)
        } else {
            self.of_numbers(blank)
        }
    }

    fn named(&self, shares: Shares) -> String {
        format!("`{}`", value_of(self.series, shares.value))
    }

    fn of_categories(&self, blank: Change) -> Change {
        let mut size = 0.0;
        for own in &self.all {
            // Many small categories would add up to a large distance by chance.
            let chance = own.old * (1.0 - own.old) / self.old_size
                + own.new * (1.0 - own.new) / self.new_size;
            size += (own.gain().powi(2) - chance).max(0.0).sqrt() / 2.0;
        }
        let mut by_gain = self.all.clone();
        by_gain.sort_by(|a, b| b.gain().total_cmp(&a.gain()).then(b.value.total_cmp(&a.value)));
        let come = Vec::from_iter(by_gain.iter().filter(|own| own.old == 0.0));
        let gone = Vec::from_iter(by_gain.iter().rev().filter(|own| own.new == 0.0));
        let share = |all: &[&Shares]| all.iter().map(|own| own.gain().abs()).sum::<f64>();
        if share(&come).min(share(&gone)) > RELABELLED_PART * size {
            let note = format!("has {}, had {}", self.listed(&come), self.listed(&gone));
            return Change { kind: "relabelled", size, note, ..blank };
        }
        let moved = |own: Shares| {
            let [now, before] = percentages([own.new, own.old]);
            format!("{} ({now}, was {before})", self.named(own))
        };
        let note =
            format!("more {}, fewer {}", moved(by_gain[0]), moved(by_gain[by_gain.len() - 1]));
        Change { size, note, ..blank }
    }

    fn listed(&self, all: &[&Shares]) -> String {
        listed_up_to(&Vec::from_iter(all.iter().map(|&&own| self.named(own))), LABELS_SHOWN)
    }

    fn of_numbers(&self, blank: Change) -> Change {
        // The shares up to the values at which the new table lags most, and leads most.
        let mut below = Shares { value: f64::NEG_INFINITY, ..Shares::default() };
        let (mut lag, mut lead, mut medians) = (below, below, [None; 2]);
        for own in &self.all {
            below = Shares { value: own.value, old: below.old + own.old, new: below.new + own.new };
            lag = if below.gain() < lag.gain() { below } else { lag };
            lead = if below.gain() > lead.gain() { below } else { lead };
            for (median, share) in medians.iter_mut().zip([below.new, below.old]) {
                *median = median.or((share >= 0.5).then_some(own.value));
            }
        }
        let (up, down) = (-lag.gain(), lead.gain());
        let note = if up.max(down) >= ONE_WAY * up.min(down) {
            self.one_way(if up > down { lag } else { lead }, medians.map(Option::unwrap_or_default))
        } else {
            self.both_ways(if lag.value < lead.value { [lag, lead] } else { [lead, lag] })
        };
        Change { size: up + down, note, ..blank }
    }

    /// From the shares up to the value where they differ most, and the new and the old median.
    fn one_way(&self, below: Shares, medians: [f64; 2]) -> String {
        let has_risen = below.gain() < 0.0;
        if self.series.is_time() {
            return if has_risen { "later" } else { "earlier" }.to_owned();
        }
        let way = if has_risen { "higher" } else { "lower" };
        if (medians[0] - medians[1]) * below.gain() < 0.0 {
            let [now, before] = side_by_side(medians);
            return format!("{way}: the median is {now}, was {before}");
        }
        let [now, before] = percentages([1.0 - below.new, 1.0 - below.old]);
        let [cut, _] = side_by_side([below.value, 0.0]);
        format!("{way}: {now} are above {cut}, was {before}")
    }

    /// From the shares up to each end of the range whose share has changed most.
    fn both_ways(&self, [from, to]: [Shares; 2]) -> String {
        let way = if to.gain() > from.gain() { "narrower" } else { "wider" };
        if self.series.is_time() {
            return way.to_owned();
        }
        let [now, before] = percentages([to.new - from.new, to.old - from.old]);
        let [low, high] = side_by_side([from.value, to.value]);
        format!("{way}: {now} are above {low} and up to {high}, was {before}")
    }
}
