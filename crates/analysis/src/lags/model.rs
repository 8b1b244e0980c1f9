//! One series on its own past and on earlier values of others: a distributed-lag regression, by forward and
//! backward selection.

use depmeter_inference::{self as inference, Detrended, FeatureRows};
use depmeter_measure::{Autocorrelation, Error, Frame, Series};
use depmeter_regress::Regression;
use depmeter_regress::vectors::{Vector, cross, dot, narrow};
use depmeter_stattests::{HarmonicMean, tails};
use rayon::prelude::*;

use super::Grid;
use crate::products::evidence;

/// The lags of each series that are tried in full, and the most in all.
const LAGS_A_SOURCE: usize = 3;
const MAX_TRIED: usize = 36;

/// The most times that the lags are screened, each time beside the parents so far.
const SCREENING_ROUNDS: usize = 3;

/// A lag is tried if its χ² in the screen reaches this.
const LEAST_EVIDENCE: f64 = 5.0;

/// The numbers of a source's features that are tested, each with its share of the evidence.
const LADDER: [(usize, f64); 3] = [(1, 0.5), (3, 0.25), (usize::MAX, 0.25)];

/// Residuals are cut at this many times their mean size, so that a few jumps make no link.
const CLIP: f32 = 3.0;

/// A series of n rows with the autocorrelation ρ is near a unit root if n(1 − ρ) is below this.
const NEAR_UNIT_ROOT: f64 = 60.0;

/// A series at an earlier step of the clock.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Variable {
    pub(crate) column: usize,
    pub(crate) lag: usize,
}

/// The features of one series at every step of the grid, and 0 where it has no value.
#[derive(Default)]
struct Source {
    /// The steps at which it has one.
    places: Vec<usize>,
    levels: Vec<Vector>,
    innovations: Vec<Vector>,
    /// Its trend and seasonal means. Those are estimated, so they hold a part of every link. A regression
    /// that left them out would credit that part to other lags.
    removed: Vector,
    /// No rows, but what is known of their cycles.
    pattern: FeatureRows,
    /// Whether it wanders much as a random walk does.
    is_persistent: bool,
}

pub(crate) struct Sources {
    all: Vec<Source>,
    reach: usize,
}

pub(crate) struct Model<'m> {
    sources: &'m Sources,
    target: usize,
    /// The target, and its own past as the predictors.
    base: Regression,
    pub(crate) parents: Vec<Variable>,
}

pub(crate) struct LaggedTest {
    /// The root of the partial R².
    pub(crate) score: f64,
    pub(crate) p_value: f64,
    pub(crate) rows: usize,
}

impl Sources {
    pub(crate) fn new(frame: &Frame<'_>, grid: &Grid) -> Result<Self, Error> {
        grid.check_cells(frame)?;
        let source = |column: usize| {
            let series = &frame.series()[column];
            let Some(own) =
                frame.complete(&[column]).ok().filter(|own| own.require_variation(20).is_ok())
            else {
                return Source::default();
            };
            let places = Vec::from_iter(
                (0..frame.rows()).filter(|&row| series.has(row)).map(|row| grid.places[row]),
            );
            let Detrended { levels, innovations, removed, .. } =
                Detrended::new(own.column(0), own.structure());
            let on_grid = |features: &FeatureRows| {
                let mut vectors = vec![vec![0.0; grid.len()]; features.count];
                for (lane, vector) in vectors.iter_mut().enumerate() {
                    places
                        .iter()
                        .zip(&features.rows)
                        .for_each(|(&place, row)| vector[place] = row[lane]);
                }
                vectors
            };
            let mut removed_on_grid = vec![0.0; grid.len()];
            for (&place, value) in places.iter().zip(narrow(&removed)) {
                removed_on_grid[place] = value;
            }
            let units = own.structure().unit_count();
            Source {
                is_persistent: is_near_unit_root(&narrow(&levels.lane(0)), units),
                removed: removed_on_grid,
                levels: on_grid(&levels),
                innovations: on_grid(&innovations),
                pattern: innovations.replaced(&[]),
                places,
            }
        };
        Ok(Self {
            all: (0..frame.series().len()).into_par_iter().map(source).collect(),
            reach: grid.reach(),
        })
    }

    /// Fits a target on those lags of some columns, from `first_lag` on, that are significant at this level.
    pub(crate) fn model(
        &self,
        target: usize,
        columns: &[usize],
        first_lag: usize,
        level: f64,
    ) -> Model<'_> {
        let own = &self.all[target];
        let mut model = Model {
            sources: self,
            target,
            base: Regression::new(own.places.len().max(1)),
            parents: Vec::new(),
        };
        let Some(values) = own.levels.first() else { return model };
        let at_rows = |vector: &Vector| shifted(vector, &own.places, 0);
        let mut past = Vec::from_iter(inference::past(values).iter().map(at_rows));
        past.extend(model.features(Variable { column: target, lag: 1 }).into_iter().skip(1));
        past.extend([0, 1].map(|lag| model.removed(Variable { column: target, lag })));
        model.base.enter(vec![at_rows(values)]);
        model.base.add(past);

        // A lag may show only beside the ones that were found, as the echoes of a link do.
        for _ in 0..SCREENING_ROUNDS {
            let mut tried = model.parents.clone();
            for variable in model.screen(columns, first_lag) {
                if !tried.contains(&variable) {
                    tried.push(variable);
                }
            }
            let parents = model.selected(&tried, level);
            if parents == model.parents {
                break;
            }
            model.parents = parents;
        }
        model
    }
}

/// For the centred values of some series, one after another.
fn is_near_unit_root(values: &[f32], series: usize) -> bool {
    let autocorrelation = dot(&values[1..], values) / dot(values, values).max(1e-30);
    (values.len() / series) as f64 * (1.0 - autocorrelation) < NEAR_UNIT_ROOT
}

/// The values at some steps before these places.
fn shifted(values: &[f32], places: &[usize], lag: usize) -> Vector {
    places.iter().map(|place| place.checked_sub(lag).map_or(0.0, |place| values[place])).collect()
}

/// Whether ever more of some entered features tell the target, which is the first vector.
fn f_test(mut regression: Regression, features: std::ops::Range<usize>) -> f64 {
    let (before, mut all, mut terms) =
        (regression.sums().left(0).max(1e-30), HarmonicMean::default(), 0.0);
    let mut features = features.enumerate().peekable();
    for (end, weight) in LADDER {
        while let Some((_, number)) = features.next_if(|&(place, _)| place < end) {
            terms += f64::from(regression.include(number));
        }
        let share = (1.0 - regression.sums().left(0) / before).clamp(0.0, 1.0);
        all.add(
            weight,
            if terms > 0.0 {
                tails::explained(share, terms, regression.freedom() as f64)
            } else {
                1.0
            },
        );
    }
    all.p_value()
}

impl Model<'_> {
    fn features(&self, variable: Variable) -> Vec<Vector> {
        let places = &self.sources.all[self.target].places;
        self.sources.all[variable.column]
            .levels
            .iter()
            .map(|level| shifted(level, places, variable.lag))
            .collect()
    }

    fn removed(&self, variable: Variable) -> Vector {
        let places = &self.sources.all[self.target].places;
        shifted(&self.sources.all[variable.column].removed, places, variable.lag)
    }

    /// Forward and then backward selection among some lags, of which the first are its parents so far.
    fn selected(&self, tried: &[Variable], level: f64) -> Vec<Variable> {
        let mut all = self.base.clone();
        let numbers =
            Vec::from_iter(tried.iter().map(|&variable| all.enter(self.features(variable))));
        let removed = all.enter(tried.iter().map(|&variable| self.removed(variable)).collect());
        let with = |chosen: &[usize]| {
            let mut regression = all.clone();
            for &place in chosen {
                for number in numbers[place].clone().chain([removed.start + place]) {
                    regression.include(number);
                }
            }
            regression
        };
        let mut chosen = Vec::from_iter(0..self.parents.len());
        loop {
            let regression = with(&chosen);
            let open = (0..tried.len()).filter(|place| !chosen.contains(place));
            let tests =
                open.map(|place| (place, f_test(regression.clone(), numbers[place].clone())));
            match tests.min_by(|a, b| a.1.total_cmp(&b.1)) {
                Some((place, p_value)) if p_value <= level => chosen.push(place),
                _ => break,
            }
        }
        for place in chosen.clone() {
            let others = Vec::from_iter(chosen.iter().copied().filter(|&other| other != place));
            if f_test(with(&others), numbers[place].clone()) > level {
                chosen = others;
            }
        }
        chosen.into_iter().map(|place| tried[place]).collect()
    }

    /// The likeliest lags, by how the target's innovations go with the earlier innovations or levels of each source.
    fn screen(&self, columns: &[usize], first_lag: usize) -> Vec<Variable> {
        let own = &self.sources.all[self.target];
        let residuals = self.with(self.parents.iter().copied()).residuals_of(0);
        let mut left = vec![0.0; own.levels[0].len()];
        own.places.iter().zip(&residuals).for_each(|(&place, &residual)| left[place] = residual);
        let (scale, mut all) = (1.0 / dot(&left, &left).max(1e-30), Vec::new());
        for &column in columns.iter().filter(|&&column| column != self.target) {
            let source = &self.sources.all[column];
            let of_lag = |lag: usize| {
                let of_features = |features: &Vec<Vector>| {
                    let earlier =
                        Vec::from_iter(features.iter().map(|feature| &feature[..left.len() - lag]));
                    evidence(cross(&[&left[lag..]], &earlier).iter(), scale)
                };
                (
                    of_features(&source.innovations).max(of_features(&source.levels)),
                    Variable { column, lag },
                )
            };
            let mut lags =
                Vec::from_iter((first_lag..=self.sources.reach.min(left.len() - 1)).map(of_lag));
            lags.sort_by(|a, b| b.0.total_cmp(&a.0));
            all.extend(
                lags.into_iter()
                    .take(LAGS_A_SOURCE)
                    .filter(|&(evidence, _)| evidence >= LEAST_EVIDENCE),
            );
        }
        all.sort_by(|a, b| b.0.total_cmp(&a.0));
        all.into_iter().take(MAX_TRIED).map(|(_, variable)| variable).collect()
    }

    fn with(&self, variables: impl Iterator<Item = Variable>) -> Regression {
        let mut regression = self.base.clone();
        let terms = |variable| self.features(variable).into_iter().chain([self.removed(variable)]);
        regression.add(variables.flat_map(terms).collect());
        regression
    }

    /// What its past and its parents leave of the target, which is this series.
    pub(crate) fn residuals(&self, series: &Series<'_>) -> Result<Series<'static>, Error> {
        if self.sources.all[self.target].levels.is_empty() {
            return Series::floats(series.name(), vec![0.0; series.rows()]);
        }
        let left = self
            .with(self.parents.iter().copied())
            .residuals_of(0)
            .into_iter()
            .map(f64::from)
            .collect();
        Ok(Series::floats(series.name(), crate::products::spread(series, left, f64::NAN))?
            .with_autocorrelation(Autocorrelation::Clear))
    }

    /// Tests one parent given the others and any `further` variable, with the variance for series.
    pub(crate) fn test(&self, parent: Variable, further: Option<Variable>) -> LaggedTest {
        let mut given =
            Vec::from_iter(self.parents.iter().copied().filter(|&other| other != parent));
        given.extend(further);
        // The level of any slow series seems to predict a random walk. Beside one more lag, only its step is
        // tested, which is the lag augmentation of Toda and Yamamoto (1995).
        if self.sources.all[self.target].is_persistent {
            given.push(Variable { lag: parent.lag + 1, ..parent });
        }
        let mut regression = self.with(given.into_iter());
        regression.add(vec![self.removed(parent)]);
        let (features, mut left) =
            (regression.residuals(self.features(parent)), regression.residuals_of(0));
        let (before, rows) = (regression.sums().left(0).max(1e-30), left.len());
        regression.add(features.clone());
        let chance = features.len() as f64 / regression.freedom().max(1) as f64;
        let score = (1.0 - regression.sums().left(0) / before * (1.0 + chance)).max(0.0).sqrt();

        let mean_size = left.iter().map(|value| f64::from(value.abs())).sum::<f64>() / rows as f64;
        let limit = CLIP * mean_size as f32;
        left.iter_mut().for_each(|value| *value = value.clamp(-limit, limit));
        let [x, y] = [(parent.column, features), (self.target, vec![left])]
            .map(|(column, vectors)| self.sources.all[column].pattern.replaced(&vectors));
        LaggedTest {
            score,
            p_value: inference::shifted_p_value([&x, &y], [&x.rows, &y.rows])
                .max(depmeter_stattests::SMALLEST_P),
            rows,
        }
    }
}
