//! The effect of each pick, beside those before it.

use depmeter_measure::{Error, Frame, Report};
use rayon::prelude::*;

use super::{SEARCHED_ROWS, Select, Step};
use crate::Effect;
use crate::confirm::{is_rare, numbered, part};

/// A sample that kept all rare values of the target would change its means, so such a target gets this many rows.
const ROWS_FOR_RARE: usize = 100_000;

impl Select<'_> {
    /// The effect of each of some steps on the target, adjusted for the given columns and the earlier steps. Their gaps
    /// count as a value. A step that [goes by its gaps](Step::is_by_gaps) compares those with its values.
    ///
    /// # Errors
    ///
    /// If the steps are not of this frame.
    pub fn effects(&self, frame: &Frame<'_>, steps: &[Step]) -> Result<Vec<Option<Effect>>, Error> {
        let whole = numbered(&frame.where_complete(&[self.target])?);
        let target = &whole.series()[self.target];
        let rows = if is_rare(target, SEARCHED_ROWS) { ROWS_FOR_RARE } else { SEARCHED_ROWS };
        let effect = |(place, step): (usize, &Step)| {
            let own = &whole.series()[step.column];
            let own = own.gaps().filter(|_| step.is_by_gaps).unwrap_or_else(|| own.clone());
            let mut series = vec![own, target.clone()];
            for &earlier in self.given.iter().chain(steps[..place].iter().map(|step| &step.column))
            {
                series.extend(whole.series()[earlier].with_gaps_as_values()?);
            }
            let given = Vec::from_iter(2..series.len());
            let mut frame = Frame::new(series)?.structured(whole.structure().clone())?;
            if !given.is_empty() {
                frame = part(&frame, rows, &[0])?;
            }
            Ok(Effect::find(&frame, [0, 1], &given, Some(Report::new(step.gain, step.n))))
        };
        steps.par_iter().enumerate().map(effect).collect()
    }
}
