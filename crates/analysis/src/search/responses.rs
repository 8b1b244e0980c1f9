//! Which columns of a set the others must explain, for the set to count as an interaction.

use depmeter_measure::{Error, Frame, PairMeasure, Query, SIGNIFICANT, Tester};
use depmeter_sample::FEW_VALUES;

/// The responses of one set.
pub(super) struct Responses {
    /// Their places in the set.
    pub(super) places: Vec<usize>,
    /// Whether their partners are related, so that a product may stand in for a curve that the additive fit misses.
    pub(super) may_be_chain: bool,
}

impl Responses {
    /// `pairs` tests the rows as if they were independent, since two series that are alike by chance mislead a fit too.
    pub(super) fn of(
        columns: &[usize],
        target: Option<usize>,
        frame: &Frame<'_>,
        pairs: &Tester<'_, impl PairMeasure>,
    ) -> Result<Self, Error> {
        let mut places = Vec::from_iter(0..columns.len());
        places.retain(|&place| target.is_none_or(|target| columns[place] == target));
        let mut with_unrelated_partners = Vec::new();
        for &place in places.iter().filter(|_| columns.len() == 3) {
            let partners = [columns[(place + 1) % 3], columns[(place + 2) % 3]];
            if pairs.answer(Query::Among(&partners))?.p_value > Some(SIGNIFICANT) {
                with_unrelated_partners.push(place);
            }
        }
        // A factor that seems to have no effect alone must not make the other factor a response.
        // A column of few values may be a factor of an experiment.
        let is_measured = |place: &usize| {
            let series = &frame.series()[columns[*place]];
            !series.is_categorical() && series.distinct() > FEW_VALUES
        };
        if with_unrelated_partners.iter().any(is_measured) {
            with_unrelated_partners.retain(is_measured);
        }
        Ok(match with_unrelated_partners.is_empty() {
            true => Self { places, may_be_chain: true },
            false => Self { places: with_unrelated_partners, may_be_chain: false },
        })
    }
}
