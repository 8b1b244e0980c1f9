//! The choices about a p-value that only a whole query can make.

use depmeter_sample::RobustTest;

use crate::{Error, Gain, Null, Report, SIGNIFICANT, Sample, Significance, Test};

impl Significance<'_> {
    /// Decides whether [`Affordable`](Self::Affordable) permutations are drawn.
    pub(super) fn settled(self, is_quick: bool) -> Self {
        match self {
            Self::Affordable(permutations) if is_quick => Self::Automatic(permutations),
            Self::Affordable(_) => Self::Formula,
            other => other,
        }
    }

    /// The test of an interaction in related rows, beside the `plain` one that it must pass too.
    pub(super) fn test_gain(
        self,
        plain: Test,
        others: &Sample<'_>,
        own: &Sample<'_>,
        gain: impl Fn(&Sample<'_>, &Sample<'_>) -> Result<Gain, Error> + Sync,
    ) -> Result<Test, Error> {
        let Self::Permutations(permutations) = self else { return Ok(gain(others, own)?.test) };
        let unrelated = others.unrelated();
        let statistic = |own: &Sample<'_>| Ok(gain(&unrelated, &own.unrelated())?.statistic);
        permutations.test_statistic(plain.untested(), others, own, statistic)
    }
}

impl Report {
    /// The same, unless the measure's test `within` the groups or the steps of time is surer. The robust test must
    /// still reject.
    pub(super) fn or_within(mut self, within: Test, robust: RobustTest) -> Self {
        let Some(own) = self.p_value.filter(|&own| within.p_value < own) else { return self };
        let p_value = within.p_value.max(robust.p_value);
        self.detail.within = (own > SIGNIFICANT && p_value <= SIGNIFICANT).then_some(within.score);
        if self.detail.within.is_some() && self.score == 0.0 {
            // The columns themselves show nothing, so the link within is all there is to score.
            self.score = within.score;
            self.detail.shape = within.detail.shape;
            self.detail.interval = self.detail.interval.map(|own| own.holding(within.score));
        }
        self.tested(p_value, Null::Formula).into()
    }
}
