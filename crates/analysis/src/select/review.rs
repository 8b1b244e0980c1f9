//! How each pick stands beside all the others: whether it is still needed.

use depmeter_measure::{Error, PairMeasure};

use super::model::Model;
use super::path::{CONFIRMING_SHARE, Path, Pick, REVIEW_SHARE, columns};
use super::screen::{Gain, Screen};

/// A pick that still explains this share of what it did has not been made needless by later ones.
const STILL_EXPLAINED: f64 = 0.1;

struct Review {
    partial_r2: f64,
    is_needed: bool,
    /// That of a pick on trial, beside all the others.
    trial_p_value: Option<f64>,
}

impl<T: PairMeasure> Path<'_, T> {
    /// Returns the place of the most needless pick. If there is none, the picks on trial get
    /// their p-values, which allow for `candidate_count` candidates.
    pub(super) fn review(
        &self,
        base: &Model,
        picks: &mut [Pick],
        candidate_count: usize,
    ) -> Result<Option<usize>, Error> {
        let review = |others: &Model, pick: &Pick| {
            let screen = Screen::new(others);
            let own = screen.gain(&self.confirmation.candidates[pick.column]);
            let trial_p_value = (pick.p_value > self.level)
                .then(|| self.trial_p_value(others, pick, own.p_value * candidate_count as f64))
                .transpose()?;
            let is_needed = match trial_p_value {
                Some(p_value) => p_value <= self.level,
                None => self.is_still_needed(others, pick, own)?,
            };
            Ok(Review { partial_r2: own.partial_r2, is_needed, trial_p_value })
        };
        let reviews = self.without_each(base, picks, &review)?;

        let mut needless =
            Vec::from_iter((0..picks.len()).filter(|&place| !reviews[place].is_needed));
        needless.sort_by(|&a, &b| reviews[a].partial_r2.total_cmp(&reviews[b].partial_r2));
        // A pick on trial goes first, since it may be what makes another seem needless.
        needless.sort_by_key(|&place| reviews[place].trial_p_value.is_none());
        if needless.is_empty() {
            for (pick, review) in picks.iter_mut().zip(reviews) {
                pick.p_value = review.trial_p_value.unwrap_or(pick.p_value);
            }
        }
        Ok(needless.first().copied())
    }

    fn trial_p_value(&self, others: &Model, pick: &Pick, of_screen: f64) -> Result<f64, Error> {
        if of_screen > self.level {
            return Ok(of_screen);
        }
        Ok(of_screen.max(self.confirmation.p_value(others, None, pick.column)? / CONFIRMING_SHARE))
    }

    fn is_still_needed(&self, others: &Model, pick: &Pick, own: Gain) -> Result<bool, Error> {
        let is_unchanged = own.partial_r2 * others.squares() >= STILL_EXPLAINED * pick.explained;
        if self.level >= 1.0 || is_unchanged && own.p_value <= self.level {
            return Ok(true);
        }
        let level = REVIEW_SHARE * self.level;
        Ok(own.p_value <= level && self.confirmation.p_value(others, None, pick.column)? <= level)
    }

    /// Reviews each of some picks with a model of all the others. By halves, k picks take k·log k additions and not k².
    fn without_each(
        &self,
        model: &Model,
        picks: &[Pick],
        review: &(impl Fn(&Model, &Pick) -> Result<Review, Error> + Sync),
    ) -> Result<Vec<Review>, Error> {
        let (early, late) = match picks {
            [] => return Ok(Vec::new()),
            [pick] => return Ok(vec![review(model, pick)?]),
            _ => picks.split_at(picks.len() / 2),
        };
        let half = |own, others| {
            let model = model.with(&columns(others), self.confirmation.candidates);
            self.without_each(&model, own, review)
        };
        let (early, late) = rayon::join(|| half(early, late), || half(late, early));
        Ok(early?.into_iter().chain(late?).collect())
    }
}
