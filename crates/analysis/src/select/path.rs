//! The search itself: forward while a column or a pair adds something, and back where a pick has
//! become needless.

use depmeter_measure::{Error, PairMeasure, Progress, Series};
use rayon::prelude::*;

use super::judge::Judge;
use super::model::Model;
use super::screen::{Gain, Screen};
use super::together;
use crate::products::LowFeatures;
use crate::progress::Counter;

/// The most columns of one step that are put to the conditional test.
const MAX_JUDGED: usize = 24;

/// The screen spends the whole level on columns that have nothing to do with the others. The
/// conditional test, the pairs and the review each add only this share of it.
const CONFIRMING_SHARE: f64 = 0.5;
const PAIRS_SHARE: f64 = 0.2;
const REVIEW_SHARE: f64 = 0.2;

/// A column is remembered as a possible substitute if it has this share of a pick's merit.
const RIVAL_SHARE: f64 = 0.3;

/// In a pick's place, a substitute has at least the first share of its merit. Beside the pick it
/// keeps at most the second share of its own.
const COMPARABLE: f64 = 0.9;
const LEFT_OVER: f64 = 0.3;

/// A pick that still explains this share of what it did has not been made needless by later ones.
const STILL_EXPLAINED: f64 = 0.1;

/// Among gains that differ by no more than chance, a column that tells much alone is the better bet.
/// It gets up to so many times what chance gives one term: 0.04 at 1,000 rows.
const PRIOR: f64 = 40.0;

/// One chosen column.
#[derive(Clone, Debug)]
pub(super) struct Pick {
    pub(super) column: usize,
    pub(super) merit: f64,
    /// The squares of the target that it explained when it was confirmed.
    explained: f64,
    pub(super) p_value: f64,
    pub(super) partner: Option<usize>,
    pub(super) substitutes: Vec<usize>,
}

impl Pick {
    fn new(column: usize, merit: f64, p_value: f64, model: &Model) -> Self {
        let explained = merit * model.squares();
        Self { column, merit, explained, p_value, partner: None, substitutes: Vec::new() }
    }
}

/// A score by which to pick a column beside some others, in place of its merit.
pub(super) type Preference<'p> = &'p (dyn Fn(&[usize], usize) -> Result<f64, Error> + Sync);

pub(super) struct Path<'p, T> {
    pub(super) judge: Judge<'p, T>,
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
        let (mut picks, mut rivals) = (Vec::new(), Vec::new());
        let mut model = base.clone();
        let mut alone = vec![0.0; self.judge.candidates.len()];
        loop {
            while picks.len() < self.max && !open.is_empty() {
                let screen = Screen::new(&model);
                let screened = self.screened(&screen, &open)?;
                for one in screened.iter().filter(|_| picks.is_empty()) {
                    alone[one.column] = one.gain.merit.max(0.0);
                }
                let mut new = Vec::from_iter(self.best_column(&model, &screened, &alone)?);
                if new.is_empty() && picks.len() + 2 <= self.max {
                    new = self.best_pair(&screen, &open)?;
                }
                let Some(first) = new.first() else { break };
                let is_rival = |other: &&Screened| other.gain.merit >= RIVAL_SHARE * first.merit;
                rivals.extend(screened.iter().filter(is_rival).map(|rival| rival.column));
                model = model.with(&columns(&new), self.judge.candidates);
                open.retain(|column| !model.columns.contains(column));
                picks.extend(new);
            }
            rivals.sort_unstable();
            rivals.dedup();
            let Some(needless) = self.review(base, &model, &mut picks, &rivals)? else {
                return Ok(picks);
            };
            // It does not return to the open columns, so the search must end.
            let dropped = picks.remove(needless).column;
            for pick in &mut picks {
                pick.partner = pick.partner.filter(|&partner| partner != dropped);
            }
            model = base.with(&columns(&picks[..needless]), self.judge.candidates);
            for pick in &mut picks[needless..] {
                pick.merit = Screen::new(&model).gain(&self.judge.candidates[pick.column]).merit;
                model = model.with(&[pick.column], self.judge.candidates);
            }
        }
    }

    fn screened(&self, screen: &Screen<'_>, columns: &[usize]) -> Result<Vec<Screened>, Error> {
        let counter = Counter::new(self.progress, columns.len());
        let screened = |&column: &usize| {
            counter.step()?;
            Ok(Screened { column, gain: screen.gain(&self.judge.candidates[column]) })
        };
        columns.par_iter().map(screened).collect()
    }

    /// Of the columns that pass the screen, the best that the conditional test confirms.
    fn best_column(
        &self,
        model: &Model,
        screened: &[Screened],
        alone: &[f64],
    ) -> Result<Option<Pick>, Error> {
        let corrected = |gain: Gain| (gain.p_value * screened.len() as f64).min(1.0);
        let counter = Counter::new(self.progress, screened.len());
        let ranked = |one: &Screened| {
            counter.step()?;
            let rank = match self.preference {
                Some(preference) => preference(&model.columns, one.column)?,
                None => one.gain.merit + PRIOR * alone[one.column] / model.freedom as f64,
            };
            Ok((rank, *one))
        };
        let passing = screened.par_iter().filter(|one| corrected(one.gain) <= self.level);
        let mut passing: Vec<(f64, Screened)> =
            passing.map(ranked).collect::<Result<_, Error>>()?;
        passing.sort_by(|(a, _), (b, _)| b.total_cmp(a));
        passing.truncate(MAX_JUDGED);

        let (count, counter) = (passing.len(), Counter::new(self.progress, passing.len()));
        for (place, (_, Screened { column, gain })) in passing.into_iter().enumerate() {
            counter.step()?;
            // The best has half of the share, and the others divide the rest.
            let parts = if place == 0 { count.min(2) } else { 2 * (count - 1) } as f64;
            let confirmed = self.judge.p_value(model, None, column)? * parts / CONFIRMING_SHARE;
            let p_value = corrected(gain).max(confirmed).min(1.0);
            if p_value <= self.level {
                return Ok(Some(Pick::new(column, gain.merit, p_value, model)));
            }
        }
        Ok(None)
    }

    /// Two picks, or none.
    fn best_pair(&self, screen: &Screen<'_>, open: &[usize]) -> Result<Vec<Pick>, Error> {
        let series = |&column: &usize| self.judge.candidates[column].series.clone();
        let all: Vec<Series<'_>> = open.iter().map(series).collect();
        let pairs = (open.len() * (open.len() - 1) / 2) as f64;
        let mut passing = Vec::new();
        for lead in together::likeliest(screen, &all, &Counter::new(self.progress, all.len()))? {
            let pair = lead.columns.map(|place| open[place]);
            let low = LowFeatures::new(&pair.each_ref().map(series));
            let gain = screen.gain_together(low.of(0), low.of(1));
            if gain.p_value * pairs / PAIRS_SHARE <= self.level {
                passing.push((pair, gain));
            }
        }
        passing.sort_by(|(_, a), (_, b)| b.merit.total_cmp(&a.merit));
        for &([first, second], gain) in &passing {
            let confirmed = self.judge.p_value(screen.model, Some(first), second)?;
            let p_value =
                (gain.p_value * pairs).max(confirmed * passing.len() as f64) / PAIRS_SHARE;
            if p_value <= self.level {
                return Ok(vec![
                    Pick { partner: Some(second), ..Pick::new(first, 0.0, p_value, screen.model) },
                    Pick {
                        partner: Some(first),
                        ..Pick::new(second, gain.merit, p_value, screen.model)
                    },
                ]);
            }
        }
        Ok(Vec::new())
    }

    /// Sets each pick's substitutes, and returns the place of the most needless pick if there is one.
    fn review(
        &self,
        base: &Model,
        full: &Model,
        picks: &mut [Pick],
        rivals: &[usize],
    ) -> Result<Option<usize>, Error> {
        let chosen = columns(picks);
        let rivals: Vec<usize> = rivals.iter().copied().filter(|c| !chosen.contains(c)).collect();
        let beside_all = self.screened(&Screen::new(full), &rivals)?;
        let review = |model: &Model, column: usize| {
            let screen = Screen::new(model);
            let own = screen.gain(&self.judge.candidates[column]);
            let mut substitutes = self.screened(&screen, &rivals)?;
            let mut beside_all = beside_all.iter();
            substitutes.retain(|Screened { gain, .. }| {
                let left = beside_all.next().map_or(1.0, |rival| rival.gain.merit);
                own.merit > 0.0
                    && gain.merit >= COMPARABLE * own.merit
                    && gain.p_value <= 0.01
                    && left <= LEFT_OVER * gain.merit
            });
            substitutes.sort_by(|a, b| b.gain.merit.total_cmp(&a.gain.merit));
            let is_unchanged = |pick: &Pick| {
                pick.column == column
                    && own.merit * model.squares() >= STILL_EXPLAINED * pick.explained
            };
            let level = REVIEW_SHARE * self.level;
            let is_needed = self.level >= 1.0
                || picks.iter().any(is_unchanged) && own.p_value <= self.level
                || own.p_value <= level && self.judge.p_value(model, None, column)? <= level;
            Ok(Review { merit: own.merit, is_needed, substitutes })
        };
        let reviews = self.without_each(base, &chosen, &review)?;
        for (pick, review) in picks.iter_mut().zip(&reviews) {
            pick.substitutes = review.substitutes.iter().map(|rival| rival.column).collect();
        }
        let needless = (0..reviews.len()).filter(|&place| !reviews[place].is_needed);
        Ok(needless.min_by(|&a, &b| reviews[a].merit.total_cmp(&reviews[b].merit)))
    }

    /// Reviews each of some columns with a model of all the others. By halves, k columns take
    /// k·log k additions and not k².
    fn without_each(
        &self,
        model: &Model,
        columns: &[usize],
        review: &(impl Fn(&Model, usize) -> Result<Review, Error> + Sync),
    ) -> Result<Vec<Review>, Error> {
        let (early, late) = match columns {
            [] => return Ok(Vec::new()),
            &[column] => return Ok(vec![review(model, column)?]),
            _ => columns.split_at(columns.len() / 2),
        };
        let half = |own, others| {
            self.without_each(&model.with(others, self.judge.candidates), own, review)
        };
        let (early, late) = rayon::join(|| half(early, late), || half(late, early));
        Ok(early?.into_iter().chain(late?).collect())
    }
}

/// How a pick stands beside all the others.
struct Review {
    merit: f64,
    is_needed: bool,
    substitutes: Vec<Screened>,
}

pub(super) fn columns(picks: &[Pick]) -> Vec<usize> {
    picks.iter().map(|pick| pick.column).collect()
}
