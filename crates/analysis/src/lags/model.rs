//! One series on its own past and on earlier values of others: a distributed-lag regression, by forward and
//! backward selection.

use std::ops::Range;

use depmeter_inference::{View, past};
use depmeter_measure::{Autocorrelation, Error, Series};
use depmeter_regress::lanes::FeatureRows;
use depmeter_regress::vectors::{Vector, cross, dot, product, sum};
use depmeter_regress::{Regression, stepwise};
use depmeter_stattests::{HarmonicMean, SMALLEST_P, tails};
use itertools::iproduct;
use ndarray::{Axis, s};

use super::source::{Source, Sources};
use crate::products::evidence;

/// The lags of each series that are tried in full, and the most in all.
const LAGS_A_SOURCE: usize = 3;
const MAX_TRIED: usize = 36;

/// The most times that the lags are screened, each time beside the parents so far.
const SCREENING_ROUNDS: usize = 3;

/// A lag is tried if its χ² in the screen reaches this.
const LEAST_EVIDENCE: f64 = 5.0;

/// The levels of a source smear a link over many lags, so in the screen they count for this share of its innovations.
const LEVELS_SHARE: f64 = 0.6;

/// A further lag of one series stands by itself if it has this share of the best one's evidence. The echoes of a
/// link, which only undo what the target's own past brings in, have less.
pub(super) const OWN_SHARE: f64 = 0.15;

/// The numbers of a source's features that are tested, each with its share of the evidence.
const LADDER: [(usize, f64); 3] = [(1, 0.5), (3, 0.25), (usize::MAX, 0.25)];

/// The spread of a target counts for this much beside its level.
const SPREAD_WEIGHT: f64 = 0.1;

/// The level of a source counts for this much beside its step. Shared routines show more in the levels.
const LEVEL_WEIGHT: f64 = 0.3;

/// The innovations of a series are of two kinds, with this many features each.
const OF_A_KIND: usize = 4;

/// Residuals are cut at this many times their mean size, so that a few jumps make no link.
const CLIP: f32 = 3.0;

/// A series at an earlier step of the clock.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Variable {
    pub(crate) column: usize,
    pub(crate) lag: usize,
}

/// What a quick look tells of one lag.
#[derive(Clone, Copy)]
pub(super) struct Screened {
    pub(super) variable: Variable,
    /// On the scale of χ² with one degree of freedom.
    pub(super) evidence: f64,
    /// The multiple correlation of what is left of the target with the source's innovations, less chance.
    pub(super) correlation: f64,
}

#[derive(Clone)]
pub(crate) struct Model<'m> {
    sources: &'m Sources,
    target: usize,
    /// The target's level or its categories as the first vectors, and its own past as the predictors.
    base: Regression,
    outcomes: Range<usize>,
    pub(crate) parents: Vec<Variable>,
    /// What the past and the parents leave of the target, as [`left_by`](Self::left_by) gives it.
    left: Vec<Vector>,
    /// Each lag of the columns by which it was last extended, before any of them was a parent.
    screened: Vec<Screened>,
}

pub(crate) struct LaggedTest {
    /// The root of the partial R².
    pub(crate) score: f64,
    pub(crate) p_value: f64,
    pub(crate) rows: usize,
}

pub(super) struct Agreement {
    /// Its size.
    pub(super) correlation: f64,
    pub(super) share_of_rows: f64,
}

/// The weight of the target's vector with this number in a regression.
struct Outcome {
    number: usize,
    weight: f64,
    /// How many of its rows tell as much as one independent row.
    design_effect: f64,
}

impl Sources {
    /// Fits a target on its own past.
    pub(crate) fn model(&self, target: usize) -> Model<'_> {
        let own = &self.all[target];
        let mut base = Regression::new(own.places.len().max(1));
        let explained = own.levels.iter().take(if own.is_nominal { usize::MAX } else { 1 });
        let outcomes = base.enter(explained.map(|level| own.aligned(level, 0)).collect());
        if let Some((values, others)) = own.levels.split_first() {
            let mut terms =
                Vec::from_iter(past(&values.steps).iter().map(|term| own.earlier(term, 0)));
            terms.extend(others.iter().map(|level| own.aligned(level, 1)));
            terms.extend([0, 1].map(|lag| own.aligned(&own.removed, lag)));
            // A season that changes its shape or its size is still much like the last one.
            for &period in &own.periods {
                terms.extend([period, period + 1].map(|lag| own.aligned(values, lag)));
            }
            base.add(terms);
        }
        let (parents, left, screened) = Default::default();
        let model = Model { sources: self, target, base, outcomes, parents, left, screened };
        Model { left: model.left_by(&model.base), ..model }
    }
}

/// Whether ever more of some entered features tell the outcomes.
fn f_test(mut regression: Regression, features: Range<usize>, outcomes: &[Outcome]) -> f64 {
    let before =
        Vec::from_iter(outcomes.iter().map(|one| regression.sums().left(one.number).max(1e-30)));
    let (mut all, mut terms, mut done) = (HarmonicMean::default(), 0.0, 0);
    for (end, weight) in LADDER {
        for number in features.clone().take(end).skip(done) {
            terms += f64::from(regression.include(number));
        }
        done = end;
        for (outcome, before) in outcomes.iter().zip(&before) {
            let share = (1.0 - regression.sums().left(outcome.number) / before).clamp(0.0, 1.0);
            let p_value =
                tails::explained(share / outcome.design_effect, terms, regression.freedom() as f64);
            all.add(weight * outcome.weight, p_value);
        }
    }
    all.p_value()
}

fn clipped(mut values: Vector) -> Vector {
    let mean_size =
        values.iter().map(|value| f64::from(value.abs())).sum::<f64>() / values.len() as f64;
    let limit = CLIP * mean_size as f32;
    values.iter_mut().for_each(|value| *value = value.clamp(-limit, limit));
    values
}

impl Model<'_> {
    fn own(&self) -> &Source {
        &self.sources.all[self.target]
    }

    /// The same with those lags of some columns, from `first_lag` on, that are significant at this level.
    pub(crate) fn extended(mut self, columns: &[usize], first_lag: usize, level: f64) -> Self {
        self.screened.clear();
        // A lag may show only beside the ones that were found, as the echoes of a link do.
        for round in
            (0..SCREENING_ROUNDS).take(if self.outcomes.is_empty() { 0 } else { usize::MAX })
        {
            let screened = self.screen(columns, first_lag);
            let parents = self.selected(likeliest(&screened), level);
            if round == 0 {
                self.screened = screened;
            }
            if parents == self.parents {
                break;
            }
            self.left = self.left_by(&self.with(&parents));
            self.parents = parents;
        }
        self
    }

    /// A quick look at each lag of a column, beside the parents.
    pub(super) fn screened(&self, column: usize) -> Vec<Screened> {
        if self.outcomes.is_empty() {
            return Vec::new();
        }
        self.screen(&[column], 0)
    }

    /// How the values of the target agree with those of a lag, where both have one.
    pub(super) fn agreement(&self, variable: Variable) -> Agreement {
        let own = self.own();
        let values = own.aligned(&own.levels[0], 0);
        let earlier = own.aligned(&self.sources.all[variable.column].levels[0], variable.lag);
        // A gap is a 0.
        let is_met = Vec::from_iter(earlier.iter().map(|&value| f32::from(value != 0.0)));
        let met = product(&values, &is_met);
        Agreement {
            correlation: dot(&values, &earlier).abs()
                / (dot(&met, &met) * dot(&earlier, &earlier)).sqrt().max(1e-30),
            share_of_rows: sum(&is_met) / values.len() as f64,
        }
    }

    /// The evidence for a lag by itself, if it was screened.
    fn evidence(&self, variable: Variable) -> f64 {
        self.screened.iter().find(|one| one.variable == variable).map_or(0.0, |one| one.evidence)
    }

    /// The parents that are no echoes of another lag of the same series.
    pub(crate) fn leads(&self) -> impl Iterator<Item = Variable> {
        self.parents.iter().copied().filter(|&parent| {
            let mut rivals = self.parents.iter().filter(|other| other.column == parent.column);
            rivals.all(|&other| self.evidence(parent) >= OWN_SHARE * self.evidence(other))
        })
    }

    fn features(&self, variable: Variable) -> Vec<Vector> {
        let levels = &self.sources.all[variable.column].levels;
        levels.iter().map(|level| self.own().aligned(level, variable.lag)).collect()
    }

    fn removed(&self, variable: Variable) -> Option<Vector> {
        let source = &self.sources.all[variable.column];
        (!source.levels.is_empty()).then(|| self.own().aligned(&source.removed, variable.lag))
    }

    fn terms(&self, variable: Variable) -> Vec<Vector> {
        self.features(variable).into_iter().chain(self.removed(variable)).collect()
    }

    fn with(&self, variables: &[Variable]) -> Regression {
        let mut regression = self.base.clone();
        regression.add(variables.iter().flat_map(|&variable| self.terms(variable)).collect());
        regression
    }

    /// What a regression leaves of the target's level or its categories. After the level comes its spread: the size
    /// of that residual, less what the earlier sizes predict.
    fn left_by(&self, regression: &Regression) -> Vec<Vector> {
        let mut left = Vec::from_iter(
            self.outcomes.clone().map(|number| clipped(regression.residuals_of(number))),
        );
        if self.own().has_spread && !left.is_empty() {
            let sizes = Vec::from_iter(left[0].iter().map(|value| value.abs()));
            let mut of_sizes = Regression::new(sizes.len());
            of_sizes.add(past(&sizes));
            left.extend(regression.residuals(of_sizes.residuals(vec![sizes])));
        }
        left
    }

    /// Each lag of some columns, by how what is left of the target goes with its innovations or its levels.
    fn screen(&self, columns: &[usize], first_lag: usize) -> Vec<Screened> {
        let (own, left) = (self.own(), &self.left);
        let (rows, steps) = (own.places.len() as f64, own.removed.steps.len());
        let lags = first_lag..=self.sources.reach.min(steps - 1);
        // With zeros after them, the sums of every lag have one length, and all meet a source in one product.
        let padded = |left: &Vector| [own.sums_by_step(left), vec![0.0; *lags.end()]].concat();
        let sums = Vec::from_iter(left.iter().map(padded));
        let shifted =
            Vec::from_iter(iproduct!(lags.clone(), &sums).map(|(lag, sums)| &sums[lag..][..steps]));
        let scales = Vec::from_iter(left.iter().map(|left| 1.0 / dot(left, left).max(1e-30)));
        let mut all = Vec::new();
        for &column in columns.iter().filter(|&&column| column != self.target) {
            let source = &self.sources.all[column];
            if source.levels.is_empty() || lags.is_empty() {
                continue;
            }
            let features = || source.levels.iter().chain(&source.innovations);
            let mut products =
                cross(&shifted, &Vec::from_iter(features().map(|feature| &feature.steps)));
            if first_lag == 0 {
                let of_rows =
                    cross(left, &Vec::from_iter(features().map(|feature| own.aligned(feature, 0))));
                products.slice_mut(s![..left.len(), ..]).assign(&of_rows);
            }
            for (lag, products) in lags.clone().zip(products.axis_chunks_iter(Axis(0), left.len()))
            {
                let (mut best, mut explained) = (0.0_f64, 0.0_f64);
                for (outcome, &scale) in scales.iter().enumerate() {
                    let cost =
                        if outcome < self.outcomes.len() { 0.0 } else { -2.0 * SPREAD_WEIGHT.ln() };
                    let products = products.row(outcome).to_vec();
                    let (of_levels, of_innovations) = products.split_at(source.levels.len());
                    best = best.max(LEVELS_SHARE * evidence(of_levels.iter(), scale) - cost);
                    for kind in of_innovations.chunks(OF_A_KIND) {
                        best = best.max(evidence(kind.iter(), scale) - cost);
                        let squares: f64 = kind.iter().map(|sum| scale * sum * sum - 2.0).sum();
                        explained = explained.max(squares - cost);
                    }
                }
                let correlation = (explained / rows).sqrt().min(1.0);
                all.push(Screened {
                    variable: Variable { column, lag },
                    evidence: best,
                    correlation,
                });
            }
        }
        all
    }

    /// Stepwise selection among its parents so far and some `further` lags.
    pub(super) fn selected(&self, further: Vec<Variable>, level: f64) -> Vec<Variable> {
        let mut tried = self.parents.clone();
        tried.extend(further.into_iter().filter(|variable| !self.parents.contains(variable)));
        let mut all = self.base.clone();
        let spread = all.enter(self.left[self.outcomes.len()..].to_vec());
        let mut outcomes = Vec::new();
        for (number, left) in self.outcomes.clone().chain(spread.clone()).zip(&self.left) {
            let weight = if spread.contains(&number) { SPREAD_WEIGHT } else { 1.0 };
            outcomes.push(Outcome {
                number,
                weight,
                design_effect: self.own().design_effect(left),
            });
        }
        let features =
            Vec::from_iter(tried.iter().map(|&variable| all.enter(self.features(variable))));
        let removed =
            all.enter(tried.iter().flat_map(|&variable| self.removed(variable)).collect());

        // All options of one step have the same others.
        let (mut included, mut regression) = (Vec::new(), all.clone());
        let gain = |chosen: &[usize], place: usize| {
            let others = Vec::from_iter(chosen.iter().copied().filter(|&other| other != place));
            if others != included {
                (included, regression) = (others, all.clone());
                for &other in &included {
                    features[other]
                        .clone()
                        .chain([removed.start + other])
                        .for_each(|number| _ = regression.include(number));
                }
            }
            // Beyond the smallest p-value, the earlier lag had more evidence in the screen.
            (level / f_test(regression.clone(), features[place].clone(), &outcomes).max(SMALLEST_P))
                .ln()
        };
        let places = Vec::from_iter(0..tried.len());
        let chosen = stepwise(places[..self.parents.len()].to_vec(), &places, |place| place, gain);
        chosen.into_iter().map(|place| tried[place]).collect()
    }

    /// What its past and its parents leave of the target, which is this series.
    pub(crate) fn residuals(&self, series: &Series<'_>) -> Result<Series<'static>, Error> {
        if self.outcomes.is_empty() {
            return Series::floats(series.name(), vec![0.0; series.rows()]);
        }
        let left = self.with(&self.parents).residuals_of(0).into_iter().map(f64::from).collect();
        Ok(Series::floats(series.name(), crate::products::spread(series, left, f64::NAN))?
            .with_autocorrelation(Autocorrelation::Clear))
    }

    /// Tests one lag given the other parents and any `further` variable, with the variance for related rows.
    ///
    /// Its level is tested, and its step: its level given the lag before it. The level of any slow series seems to
    /// predict a random walk, so for such a target only the step counts (Toda and Yamamoto, 1995).
    pub(crate) fn test(&self, parent: Variable, further: Option<Variable>) -> LaggedTest {
        let mut given = self.parents.clone();
        given.extend(further);
        given.retain(|&other| other != parent);
        let mut regression = self.with(&given);
        regression.add(Vec::from_iter(self.removed(parent)));
        let of_level =
            (!self.own().is_persistent).then(|| self.test_beside(parent, regression.clone()));
        regression.add(self.terms(Variable { lag: parent.lag + 1, ..parent }));
        let of_step = self.test_beside(parent, regression);
        let Some(of_level) = of_level else { return of_step };
        let mut both = HarmonicMean::default();
        both.add(LEVEL_WEIGHT, of_level.p_value);
        both.add(1.0, of_step.p_value);
        LaggedTest { p_value: both.p_value().max(SMALLEST_P), ..of_level }
    }

    fn test_beside(&self, parent: Variable, mut regression: Regression) -> LaggedTest {
        let own = self.own();
        let (source, mut features) = (&self.sources.all[parent.column], self.features(parent));
        // The target may bend with the source's steps, which no curve of its levels would show.
        features.extend(
            source
                .innovations
                .get(1)
                .filter(|_| source.has_spread)
                .map(|bend| own.aligned(bend, parent.lag)),
        );
        let features = regression.residuals(features);
        let mut left = Vec::from_iter(
            self.outcomes.clone().map(|number| clipped(regression.residuals_of(number))),
        );
        // The spread is that of the whole model's residuals, in which no link of the level is left.
        left.extend(regression.residuals(self.left[self.outcomes.len()..].to_vec()));
        let p_value = own.design.as_ref().map_or(1.0, |design| {
            let view = |features: &[Vector], of: &Source| {
                View::new(
                    FeatureRows::of_vectors(features, own.places.len()),
                    of.is_nominal,
                    design,
                )
                .absorbing(of.absorbed)
            };
            design.test_views([&view(&features, source), &view(&left, own)]).p_value
        });

        let spread = regression.enter(left[self.outcomes.len()..].to_vec());
        let before = regression.sums().clone();
        regression.add(features.clone());
        let chance = features.len() as f64 / regression.freedom().max(1) as f64;
        let share = |number: usize| {
            1.0 - regression.sums().left(number) / before.left(number).max(1e-30) * (1.0 + chance)
        };
        let largest = self.outcomes.clone().chain(spread).map(share).fold(0.0, f64::max);
        LaggedTest {
            score: largest.sqrt(),
            p_value: p_value.max(SMALLEST_P),
            rows: own.places.len(),
        }
    }
}

/// The few lags of each series that are worth trying in full, the likeliest first.
fn likeliest(screened: &[Screened]) -> Vec<Variable> {
    let by_evidence = |a: &Screened, b: &Screened| b.evidence.total_cmp(&a.evidence);
    let mut all = Vec::new();
    for of_source in screened.chunk_by(|a, b| a.variable.column == b.variable.column) {
        let mut lags = of_source.to_vec();
        lags.sort_by(by_evidence);
        all.extend(
            lags.into_iter().take(LAGS_A_SOURCE).filter(|one| one.evidence >= LEAST_EVIDENCE),
        );
    }
    all.sort_by(by_evidence);
    all.into_iter().take(MAX_TRIED).map(|one| one.variable).collect()
}
