//! One side of a test, in its two views: its levels and its innovations.

use std::sync::{Arc, OnceLock};

use depmeter_features::adaptive::{Basis, Ordered};
use depmeter_regress::Regression;
use depmeter_regress::lanes::{FeatureRows, LANES};
use depmeter_regress::nuisance::own_values;
use depmeter_regress::vectors::{Vector, ranking, widen};
use depmeter_sample::{Column, Sample};

use crate::course::{Course, Role};
use crate::design::RowDesign;
use crate::view::View;

/// The commonest categories that are told apart, with one for all others.
const CATEGORIES: usize = 33;

/// A column has one feature for this many distinct values, or else `COARSE` in all. Finer ones would single out
/// the groups or the spells that have one value.
const VALUES_A_FEATURE: usize = 4;

/// The features of each of the two kinds among the innovations.
pub(crate) const COARSE: usize = LANES / 2;

/// A given series is taken out as it is now, and one and two rows before.
const GIVEN_LAGS: usize = 3;

/// What the test needs of one side.
pub struct Prepared {
    /// Its features, less the cycles that it follows.
    pub(crate) levels: View,
    /// What its groups' means, its trend, its cycles and its own past leave. The first features are those of the
    /// ranked innovations of its values, and any after `COARSE` the innovations of its features.
    pub(crate) innovations: Option<View>,
    /// As [`first_innovations`](Self::first_innovations), which keep their ranking for further pairs.
    first_innovations: OnceLock<Option<Sample<'static>>>,
    /// All features of a column, from which the finer correlations come.
    pub(crate) basis: Option<Arc<Basis>>,
    /// If given columns were taken out: the levels of the column itself.
    pub(crate) before_fit: Option<View>,
    /// And the terms of those, at their last few rows.
    pub(crate) given: Vec<Vector>,
    pub(crate) course: Course,
    /// As [`values`](Self::values).
    values: Option<Vector>,
    /// Its features with its cycles in them, if that is not `levels`.
    pub(crate) with_cycles: Option<FeatureRows>,
}

/// A column after a fit on given ones.
#[derive(Clone, Copy)]
pub struct Residuals<'r> {
    /// The column as it was.
    pub column: &'r Column<'r>,
    /// The features of what the fit has left, from coarse to fine.
    pub features: &'r [Vector],
    /// Whether those are contrasts of categories.
    pub is_nominal: bool,
    /// The values that were fitted.
    pub values: &'r [f32],
    /// The fitted values, and the first features of the given columns.
    pub given: &'r [Vector],
    /// The degrees of freedom that the fit has used.
    pub terms: usize,
}

/// A column's features and values, before anything is taken out.
struct Raw {
    basis: Arc<Basis>,
    features: FeatureRows,
    /// Standard. Categories and flags have none.
    values: Option<Vector>,
    course: Course,
}

impl Raw {
    fn new(column: &Column<'_>, design: &RowDesign) -> Self {
        let (ranking, weights) = (column.ranking(), &design.weights);
        let ordered = Ordered::from(ranking).weighted(weights.values());
        let basis = match column.is_categorical() {
            true => Arc::new(Basis::with_categories(ordered, CATEGORIES)),
            false => Basis::shared(ordered),
        };
        let most = if basis.is_nominal {
            LANES
        } else {
            (ranking.distinct() / VALUES_A_FEATURE).max(COARSE)
        };
        let features = FeatureRows::of_basis(basis.over(ordered), most);
        let has_values = !column.is_categorical() && ranking.distinct() > 2;
        let mut values = has_values.then(|| own_values(column));
        let course = Course::find(column, &features, &mut values, design);
        Self { basis, features, values, course }
    }

    /// Its features, less its cycles. Under a large cycle the rest of a rank is noise times that cycle's slope, so
    /// values lose the cycle before they are ranked.
    fn deseasonalised(&self, design: &RowDesign) -> FeatureRows {
        let mut features = self.features.clone();
        if let Some(values) = self.values.as_ref().filter(|_| !self.course.cycles.is_empty()) {
            let mut values = FeatureRows::of_vectors(&[values], design.count());
            self.course.remove_cycles(&mut values, design);
            features = ranked(values, features.count, design);
        }
        self.course.remove_cycles(&mut features, design);
        features
    }
}

/// The first features of the ranks of what a fit has left of some values.
fn ranked(left: FeatureRows, count: usize, design: &RowDesign) -> FeatureRows {
    // If only rounding is left, this makes it 0.
    let values = left.standardised(&design.weights).lane(0);
    let ranking = ranking(&values);
    let ordered = Ordered::from(&ranking).weighted(design.weights.values());
    FeatureRows::of_basis(Basis::shared(ordered).over(ordered), count)
}

impl Prepared {
    /// For a column on the rows of a design.
    pub fn new(column: &Column<'_>, design: &RowDesign) -> Self {
        let raw = Raw::new(column, design);
        let is_nominal = raw.basis.is_nominal;
        let is_measured = raw.course.role == Role::Measured;
        let levels = if is_measured { raw.deseasonalised(design) } else { raw.features.clone() };
        let innovations = (design.has_innovations() && is_measured).then(|| {
            let left = |features: FeatureRows| raw.course.unpredicted(features, design);
            let view = |features| raw.course.view(left(features), is_nominal, design);
            let Some(values) = &raw.values else { return view(raw.features.clone()) };
            let steps = left(FeatureRows::of_vectors(&[values], design.count()));
            let mut both = ranked(steps, COARSE, design);
            if both.count == COARSE {
                // Another column follows this one as it is, with its cycles.
                for (both, own) in both.rows.iter_mut().zip(&raw.features.rows) {
                    both[COARSE..].copy_from_slice(&own[..COARSE]);
                }
                both.count += raw.features.count.min(COARSE);
            }
            View { degrees: std::array::from_fn(|lane| lane % COARSE + 1), ..view(both) }
        });
        Self {
            levels: raw.course.view(levels, is_nominal, design),
            innovations,
            first_innovations: OnceLock::new(),
            with_cycles: (is_measured && !raw.course.cycles.is_empty()).then_some(raw.features),
            basis: Some(raw.basis),
            before_fit: None,
            given: Vec::new(),
            course: raw.course,
            values: raw.values,
        }
    }

    /// For what given columns leave of a column.
    ///
    /// A fit of series on series is partly spurious, and so puts the steps of the given columns into the residuals
    /// of both sides. The innovations are therefore those of the values, less those of the given columns.
    pub fn of_residuals(residuals: Residuals<'_>, design: &RowDesign) -> Self {
        let (raw, rows) = (Raw::new(residuals.column, design), design.count());
        let is_measured = raw.course.role == Role::Measured;
        let mut given = Vec::new();
        for terms in residuals.given.chunks(LANES).filter(|_| design.has_innovations()) {
            let features = FeatureRows::of_vectors(terms, rows).standardised(&design.weights);
            given.extend(raw.course.unpredicted(features.clone(), design).vectors());
            for term in features.vectors().iter().filter(|_| design.timeline.is_some()) {
                let earlier =
                    |lag: usize| (0..rows).map(|row| term[row.saturating_sub(lag)]).collect();
                given.extend((0..GIVEN_LAGS).map(earlier));
            }
        }
        let mut regression = Regression::weighted(&design.weights);
        regression.add(given.clone());
        let beyond_given = |features: FeatureRows| {
            FeatureRows::of_vectors(&regression.residuals(features.vectors()), rows)
        };
        let features = FeatureRows::of_vectors(residuals.features, rows);
        let values = raw.values.as_ref().map(|_| {
            FeatureRows::of_vectors(&[residuals.values], rows).standardised(&design.weights)
        });
        let innovations = (design.has_innovations() && is_measured).then(|| {
            let left =
                |features: FeatureRows| beyond_given(raw.course.unpredicted(features, design));
            let own = values
                .clone()
                .map_or_else(|| features.clone(), |values| ranked(left(values), COARSE, design));
            raw.course.view(left(own), residuals.is_nominal, design)
        });
        // The same holds of a shared cycle, for which a given column has stood in with its noise.
        let (mut levels, has_cycles) =
            (features.clone(), is_measured && !raw.course.cycles.is_empty());
        if has_cycles {
            if let Some(mut values) = values {
                raw.course.remove_cycles(&mut values, design);
                levels = ranked(beyond_given(values), features.count, design);
            }
            raw.course.remove_cycles(&mut levels, design);
            levels = beyond_given(levels);
        }
        let before_fit = (!design.rows.are_independent())
            .then(|| View::new(raw.deseasonalised(design), raw.basis.is_nominal, design));
        Self {
            levels: View {
                fitted_terms: residuals.terms,
                ..raw.course.view(levels, residuals.is_nominal, design)
            },
            innovations,
            first_innovations: OnceLock::new(),
            with_cycles: has_cycles.then_some(features),
            basis: None,
            before_fit,
            given,
            course: raw.course,
            values: raw.values,
        }
    }

    /// Its features, less the cycles that it follows.
    pub fn levels(&self) -> &View {
        &self.levels
    }

    /// Further features of the same side.
    pub fn view_of(&self, features: &[Vector], design: &RowDesign) -> View {
        let view = View::new(FeatureRows::of_vectors(features, design.count()), false, design);
        View { fitted_terms: self.levels.fitted_terms, ..view }
    }

    /// Whether it climbs or falls steadily.
    pub fn has_trend(&self) -> bool {
        self.course.has_trend
    }

    /// Its standard values, or their logarithms if it grows exponentially. Categories and flags have none.
    pub fn values(&self) -> Option<&[f32]> {
        self.values.as_deref()
    }

    /// The share of the degrees of freedom that its cycles have taken.
    pub fn absorbed(&self) -> f64 {
        self.levels.absorbed
    }

    /// The ticks in each cycle that it follows.
    pub fn periods(&self) -> impl Iterator<Item = f64> {
        self.course.cycles.iter().map(|season| season.period)
    }

    /// The features of its innovations, if the rows give it any.
    pub fn innovations(&self) -> Vec<Vector> {
        self.innovations.as_ref().map_or_else(Vec::new, |view| view.features.vectors())
    }

    /// The first of those, which is about the normal score of what is new in each row.
    pub fn first_innovations(&self) -> Option<&Sample<'static>> {
        let values = || Some(widen(&self.innovations.as_ref()?.features.lane(0)));
        let sample = || Some(Column::floats("innovations", values()?).ok()?.into());
        self.first_innovations.get_or_init(sample).as_ref()
    }

    /// How many rows tell as much as one independent row of a straight link between the levels of two sides.
    pub fn design_effect_with(&self, other: &Self) -> f64 {
        crate::score_test::design_effects([&self.levels, &other.levels])[0][0]
    }

    /// Some features of this side, less its groups' means, its trend and its cycles.
    pub fn detrended(&self, features: &[Vector], design: &RowDesign) -> Vec<Vector> {
        let mut features = FeatureRows::of_vectors(features, design.count());
        self.course.remove_nuisance(&mut features, design);
        features.vectors()
    }
}
