//! What some measures can do, and most cannot.

use crate::{Conditional, InteractionTest, JointMeasure, Shortcuts};

/// What a [`PairMeasure`](crate::PairMeasure) can do beyond scoring two sides. The default is none of it.
#[derive(Clone, Copy, Default)]
pub struct Abilities<'m> {
    /// It follows the [`Weights`](crate::Weights) of two single columns. If not, it is never given any.
    pub takes_weights: bool,
    /// It uses ranks alone and has no formula, so one simulated null serves all untied pairs of a table.
    pub shares_null: bool,
    /// Its form that scores more than two columns as one set.
    pub sets: Option<&'m dyn JointMeasure>,
    /// Its test of a pair, given other columns.
    pub given: Option<&'m dyn Conditional>,
    /// Its test of what columns tell only together.
    pub interactions: Option<&'m dyn InteractionTest>,
    /// Its quicker ways through the pairs of a table.
    pub shortcuts: Option<&'m dyn Shortcuts>,
}
