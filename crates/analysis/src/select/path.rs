//! The search itself: forward while a column or a pair adds something, and back where a pick has
//! become needless.

use depmeter_measure::{Error, PairMeasure, Progress, Series};
use rayon::prelude::*;

use super::confirmation::Confirmation;
use super::model::Model;
use super::related::{self, RelatedScreen};
use super::screen::{Gain, Screen};
use super::together;
use crate::products::LowFeatures;
use crate::progress::Counter;

/// The most columns of one step that are put to the conditional test.
const MAX_CONFIRMED: usize = 24;

/// The screen spends the whole level on columns that have nothing to do with the others. The
/// conditional test, the pairs and the review each add only this share of it.
pub(super) const CONFIRMING_SHARE: f64 = 0.5;
const PAIRS_SHARE: f64 = 0.2;
pub(super) const REVIEW_SHARE: f64 = 0.2;

/// Two columns may hide each other's effects, as smoking and race do for birth weight. So where nothing passes, a column
/// whose corrected p-value is within `TRIAL_FACTOR` of the level is taken on trial, up to `MAX_TRIALS` times. It stays
/// only if it passes beside all other picks.
const TRIAL_FACTOR: f64 = 10.0;
const MAX_TRIALS: usize = 3;

/// Among gains that differ by no more than chance, a column that tells much alone is the better bet.
/// It gets up to this many times what chance gives one term: 0.04 at 1,000 rows.
const PRIOR: f64 = 40.0;

/// One chosen column.
#[derive(Clone, Debug)]
pub(super) struct Pick {
    pub(super) column: usize,
    pub(super) partial_r2: f64,
    /// The squares of the target that it explained when it was confirmed.
    pub(super) explained: f64,
    /// It is above the level while the pick is on trial.
    pub(super) p_value: f64,
    pub(super) partner: Option<usize>,
}

impl Pick {
    fn new(column: usize, partial_r2: f64, p_value: f64, model: &Model) -> Self {
        let explained = partial_r2 * model.squares();
        Self { column, partial_r2, explained, p_value, partner: None }
    }
}

/// A score by which to pick a column beside some others, in place of its partial R².
pub(super) type Preference<'p> = &'p (dyn Fn(&[usize], usize) -> Result<f64, Error> + Sync);

pub(super) struct Path<'p, T> {
    pub(super) confirmation: Confirmation<'p, T>,
    pub(super) related: Option<RelatedScreen<'p>>,
    pub(super) max: usize,
    pub(super) level: f64,
    pub(super) preference: Option<Preference<'p>>,
    pub(super) progress: Option<Progress<'p>>,
}

#[derive(Clone, Copy)]
struct Screened {
    column: usize,
    gain: Gain,
}

impl<T: PairMeasure> Path<'_, T> {
    /// Chooses among the `open` columns, beside those that `base` holds.
    pub(super) fn run(&self, base: &Model, mut open: Vec<usize>) -> Result<Vec<Pick>, Error> {
        let mut picks = Vec::new();
        let mut model = base.clone();
        let mut alone = vec![0.0; self.confirmation.candidates.len()];
        let (candidate_count, mut trials) = (open.len(), 0);
        loop {
            while picks.len() < self.max && !open.is_empty() {
                let screen = Screen::new(&model);
                let screened = self.screened(&screen, &open)?;
                for one in screened.iter().filter(|_| picks.is_empty()) {
                    alone[one.column] = one.gain.partial_r2.max(0.0);
                }
                let related = self.related.as_ref().map(|related| related.step(&screen));
                let mut new = Vec::from_iter(self.best_column(
                    &model,
                    related.as_ref(),
                    &screened,
                    &alone,
                )?);
                if new.is_empty() && picks.len() + 2 <= self.max {
                    new = self.best_pair(&screen, related.as_ref(), &open)?;
                }
                if new.is_empty() && picks.len() + 2 <= self.max && trials < MAX_TRIALS {
                    new.extend(self.on_trial(&model, related.as_ref(), &screened));
                    trials += new.len();
                }
                if new.is_empty() {
                    break;
                }
                model = model.with(&columns(&new), self.confirmation.candidates);
                let candidates = self.confirmation.candidates;
                let is_spent = |column: usize| {
                    new.iter().any(|pick| {
                        pick.column == column
                            || candidates[pick.column].determines(&candidates[column])
                    })
                };
                open.retain(|&column| !is_spent(column));
                picks.extend(new);
            }
            let Some(needless) = self.review(base, &mut picks, candidate_count)? else {
                return Ok(picks);
            };
            // It does not return to the open columns, so the search must end.
            let dropped = picks.remove(needless).column;
            let partner = picks.iter().position(|pick| pick.partner == Some(dropped));
            if let Some(place) = partner {
                picks[place].partner = None;
            }
            // Without it, its partner and the later picks have other gains, and perhaps another order.
            let unchanged = partner.map_or(needless, |place| place.min(needless));
            model = base.with(&columns(&picks[..unchanged]), self.confirmation.candidates);
            for place in unchanged..picks.len() {
                let screen = Screen::new(&model);
                for pick in &mut picks[place..] {
                    pick.partial_r2 =
                        screen.gain(&self.confirmation.candidates[pick.column]).partial_r2;
                }
                if self.preference.is_none() {
                    picks[place..].sort_by(|a, b| b.partial_r2.total_cmp(&a.partial_r2));
                }
                model = model.with(&[picks[place].column], self.confirmation.candidates);
            }
        }
    }

    fn screened(&self, screen: &Screen<'_>, columns: &[usize]) -> Result<Vec<Screened>, Error> {
        let counter = Counter::new(self.progress, columns.len());
        let screened = |&column: &usize| {
            counter.step()?;
            Ok(Screened { column, gain: screen.gain(&self.confirmation.candidates[column]) })
        };
        columns.par_iter().map(screened).collect()
    }

    /// Of the columns that pass the screen, the best that the conditional test confirms.
    fn best_column(
        &self,
        model: &Model,
        related: Option<&related::Step<'_>>,
        screened: &[Screened],
        alone: &[f64],
    ) -> Result<Option<Pick>, Error> {
        let corrected = |gain: Gain| (gain.p_value * screened.len() as f64).min(1.0);
        let counter = Counter::new(self.progress, screened.len());
        let ranked = |one: &Screened| {
            counter.step()?;
            let rank = match self.preference {
                Some(preference) => preference(&model.columns, one.column)?,
                None => one.gain.partial_r2 + PRIOR * alone[one.column] / model.freedom() as f64,
            };
            Ok((rank, *one))
        };
        let passing = screened.par_iter().filter(|&&Screened { column, gain }| {
            let candidate = &self.confirmation.candidates[column];
            corrected(gain) <= self.level
                && related.is_none_or(|related| related.keeps(column, candidate))
        });
        let mut passing: Vec<(f64, Screened)> =
            passing.map(ranked).collect::<Result<_, Error>>()?;
        passing.sort_by(|(a, _), (b, _)| b.total_cmp(a));
        passing.truncate(MAX_CONFIRMED);

        let (count, counter) = (passing.len(), Counter::new(self.progress, passing.len()));
        for (place, (_, Screened { column, gain })) in passing.into_iter().enumerate() {
            counter.step()?;
            // The best has half of the share, and the others divide the rest.
            let parts = if place == 0 { count.min(2) } else { 2 * (count - 1) } as f64;
            let confirmed =
                self.confirmation.p_value(model, None, column)? * parts / CONFIRMING_SHARE;
            let p_value = corrected(gain).max(confirmed).min(1.0);
            if p_value <= self.level {
                return Ok(Some(Pick::new(column, gain.partial_r2, p_value, model)));
            }
        }
        Ok(None)
    }

    /// The likeliest column, if it nearly passes the screen. If it passes, the conditional test has refused it.
    fn on_trial(
        &self,
        model: &Model,
        related: Option<&related::Step<'_>>,
        screened: &[Screened],
    ) -> Option<Pick> {
        let best = screened.iter().min_by(|a, b| a.gain.p_value.total_cmp(&b.gain.p_value));
        let &Screened { column, gain } = best?;
        let corrected = gain.p_value * screened.len() as f64;
        let nearly_passes = gain.p_value <= self.level
            && (self.level..TRIAL_FACTOR * self.level).contains(&corrected)
            && related.is_none_or(|own| own.keeps(column, &self.confirmation.candidates[column]));
        nearly_passes.then(|| Pick::new(column, gain.partial_r2, 1.0, model))
    }

    /// Two picks, or none.
    fn best_pair(
        &self,
        screen: &Screen<'_>,
        related: Option<&related::Step<'_>>,
        open: &[usize],
    ) -> Result<Vec<Pick>, Error> {
        let series = |&column: &usize| self.confirmation.candidates[column].series.clone();
        let all: Vec<Series<'_>> = open.iter().map(series).collect();
        let pairs = (open.len() * (open.len() - 1) / 2) as f64;
        let mut passing = Vec::new();
        for lead in together::likeliest(
            screen,
            &all,
            &self.confirmation.structure,
            &Counter::new(self.progress, all.len()),
        )? {
            let pair = lead.columns.map(|place| open[place]);
            let low = LowFeatures::new(&pair.each_ref().map(series));
            let gain = screen.gain_together(low.of(0), low.of(1), 1.0);
            // A product has no longer a memory than either column.
            let holds_up = |related: &related::Step<'_>| {
                let design_effect =
                    related.design_effect(pair[0]).min(related.design_effect(pair[1]));
                screen.gain_together(low.of(0), low.of(1), design_effect).p_value * pairs
                    <= self.level
            };
            if gain.p_value * pairs / PAIRS_SHARE <= self.level && related.is_none_or(holds_up) {
                passing.push((pair, gain));
            }
        }
        passing.sort_by(|(_, a), (_, b)| b.partial_r2.total_cmp(&a.partial_r2));
        for &([first, second], gain) in &passing {
            let confirmed = self.confirmation.p_value(screen.model, Some(first), second)?;
            let p_value =
                (gain.p_value * pairs).max(confirmed * passing.len() as f64) / PAIRS_SHARE;
            if p_value <= self.level {
                return Ok(vec![
                    Pick { partner: Some(second), ..Pick::new(first, 0.0, p_value, screen.model) },
                    Pick {
                        partner: Some(first),
                        ..Pick::new(second, gain.partial_r2, p_value, screen.model)
                    },
                ]);
            }
        }
        Ok(Vec::new())
    }
}

pub(super) fn columns(picks: &[Pick]) -> Vec<usize> {
    picks.iter().map(|pick| pick.column).collect()
}
