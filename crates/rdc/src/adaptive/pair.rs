//! Two single columns.

use std::borrow::Cow;
use std::sync::Arc;

use depmeter_features::adaptive::{
    Basis, Categories, Cells, Explained, Level, Ordered, SortedBasis,
};
use depmeter_measure::{Column, Null, Report, Shape, Test};
use ndarray::{Array2, ArrayView2};

use super::curve::{self, Stretch};
use super::flag;
use super::influence::Influence;
use super::ladder::{Ladder, cell_limit};
use super::pattern::{self, Pattern};
use super::share::{Prediction, Target};
use super::strength::{Explanation, Source, Strength, credit};

/// The features of one column.
#[derive(Clone, Debug)]
pub(super) enum Variable {
    /// Numbers, or two categories.
    Ordered(Arc<Basis>),
    Nominal(Categories),
}

impl Variable {
    pub(super) fn new(rows: Rows<'_>, is_categorical: bool) -> Self {
        if let Some(column) = rows.plain().filter(|_| !is_categorical) {
            return Self::Ordered(Basis::of_ends(&column.quantiles().ends));
        }
        let sorted = rows.sorted();
        if is_categorical && sorted.distinct() > 2 {
            Self::Nominal(Categories::new(sorted))
        } else {
            Self::Ordered(Basis::shared(sorted))
        }
    }

    /// No strength can rest on the one row that differs.
    fn is_nearly_constant(&self) -> bool {
        matches!(self, Self::Ordered(basis) if basis.bins.is_nearly_constant())
    }

    /// The features bin by bin, as a group needs them.
    pub(super) fn basis(&self, column: Ordered<'_>) -> Cow<'_, Basis> {
        match self {
            Self::Ordered(basis) => Cow::Borrowed(basis),
            Self::Nominal(_) => Cow::Owned(Basis::new(column, true)),
        }
    }

    pub(super) fn levels(&self) -> &[Level] {
        match self {
            Self::Ordered(basis) => &basis.levels,
            Self::Nominal(categories) => categories.pooled.as_slice(),
        }
    }
}

/// The rows of a column that are tested.
#[derive(Clone, Copy, Debug)]
pub(super) enum Rows<'r> {
    /// The column is ranked only if that is needed.
    All(&'r Column<'r>),
    Kept(Ordered<'r>),
}

impl<'r> Rows<'r> {
    pub(super) fn sorted(self) -> Ordered<'r> {
        match self {
            Self::All(column) => {
                Ordered::from(column.ranking()).weighted(column.weights().values())
            }
            Self::Kept(sorted) => sorted,
        }
    }

    /// The column, if its quantiles are all that the kernel needs.
    fn plain(self) -> Option<&'r Column<'r>> {
        let Self::All(column) = self else { return None };
        column.weights().values().is_none().then_some(column)
    }

    fn observations(self) -> usize {
        self.plain().map_or_else(|| self.sorted().total().round() as usize, Column::rows)
    }
}

/// A variable with the rows of its column.
#[derive(Clone, Copy, Debug)]
pub(super) struct Single<'s> {
    pub(super) variable: &'s Variable,
    pub(super) rows: Rows<'s>,
    pub(super) is_categorical: bool,
}

impl<'s> Single<'s> {
    fn sorted(self) -> Ordered<'s> {
        self.rows.sorted()
    }
}

/// What the kernels find of two columns.
enum Sums<'p> {
    Ordered {
        bases: [&'p Basis; 2],
        cells: Cells<'p>,
        correlations: Array2<f64>,
    },
    /// One `side` has categories.
    Mixed {
        side: usize,
        categories: &'p Categories,
        other: SortedBasis<'p>,
        explained: Vec<Explained>,
    },
    Nominal {
        categories: [&'p Categories; 2],
        of_indicators: [f64; 2],
    },
}

pub(super) struct Pair<'p> {
    sides: [Single<'p>; 2],
    all_rows: usize,
    sums: Sums<'p>,
    pub(super) ladder: Ladder<'p>,
}

impl<'p> Pair<'p> {
    /// The rows have numbers below `all_rows`.
    pub(super) fn new(sides: [Single<'p>; 2], all_rows: usize) -> Self {
        let [x, y] = sides;
        let (levels, rows) = ([x.variable.levels(), y.variable.levels()], x.rows.observations());
        let (sums, ladder) = match (x.variable, y.variable) {
            (Variable::Ordered(x_basis), Variable::Ordered(y_basis)) => {
                let cells = match x.rows.plain().zip(y.rows.plain()) {
                    Some((x, y)) => Cells::of_bins(
                        [x_basis, y_basis],
                        [x, y].map(|own| &own.quantiles().of_rows[..]),
                    ),
                    None => {
                        Cells::new(x_basis.over(x.sorted()), y_basis.over(y.sorted()), all_rows)
                    }
                };
                let correlations = cells.correlations_within(cell_limit(levels, rows));
                let ladder = Ladder::new(correlations.view(), levels, rows);
                (Sums::Ordered { bases: [x_basis, y_basis], cells, correlations }, ladder)
            }
            (Variable::Nominal(x_categories), Variable::Nominal(y_categories)) => {
                let table = Categories::contingency(x.sorted(), y.sorted(), all_rows);
                let categories = [x_categories, y_categories];
                let ladder = Ladder::of_squares(levels, rows, |_| table.mean_square);
                (Sums::Nominal { categories, of_indicators: table.of_indicators }, ladder)
            }
            (Variable::Nominal(categories), Variable::Ordered(basis))
            | (Variable::Ordered(basis), Variable::Nominal(categories)) => {
                let side = usize::from(matches!(y.variable, Variable::Nominal(_)));
                let other = basis.over(sides[1 - side].sorted());
                let explained = Categories::explained(sides[side].sorted(), other, all_rows);
                let ladder = Ladder::of_squares(levels, rows, |counts| {
                    explained[..counts[1 - side]].iter().map(|feature| feature.by_pooled).sum()
                });
                (Sums::Mixed { side, categories, other, explained }, ladder)
            }
        };
        Self { sides, all_rows, sums, ladder }
    }

    /// The correlations of the features, where both columns have an order.
    pub(super) fn correlations(&self) -> Option<&Array2<f64>> {
        match &self.sums {
            Sums::Ordered { correlations, .. } => Some(correlations),
            _ => None,
        }
    }

    pub(super) fn score(&self, p_value: f64) -> f64 {
        if credit(p_value) == 0.0 { 0.0 } else { self.strength(p_value).score(p_value) }
    }

    pub(super) fn test(&self) -> Test {
        let p_value = self.ladder.p_value();
        self.describe(p_value).tested(p_value, Null::Formula)
    }

    pub(super) fn describe(&self, p_value: f64) -> Report {
        let has_categories = self.sides.iter().any(|side| side.is_categorical);
        let curve =
            |best: &Explanation| if has_categories { Shape::Groups } else { self.curve(best) };
        let mut report =
            self.strength(p_value).describe(p_value, |source| self.noise(source), curve);
        if has_categories && report.score > 0.0 {
            report.detail.shape = Some(Shape::Groups);
        }
        let is_smooth = |levels: &[Level]| levels.first().is_some_and(|level| level.is_smooth);
        if let Some(interval) = &mut report.detail.interval
            && !self.ladder.levels.into_iter().all(is_smooth)
        {
            // Few values can agree in every row that was seen. The rule of three: so large a part of
            // all rows may be unrelated, and yet have been missed.
            let unseen = 3.0 / self.ladder.rows as f64;
            interval.low = interval.low.min(report.score * (1.0 - unseen));
        }
        report
    }

    fn strength(&self, p_value: f64) -> Strength {
        let rows = self.ladder.rows;
        let mut strength = Strength { rows, ..Strength::default() };
        if self.sides.iter().any(|side| side.variable.is_nearly_constant()) {
            return strength;
        }
        strength.explanations = vec![self.explanation(0), self.explanation(1)];
        if let Sums::Nominal { .. } = self.sums {
            let sides = self.sides.map(|side| side.sorted());
            strength.pattern = Pattern::of_categories(sides, self.all_rows);
        }
        // The rest is costly, and would get no credit.
        let Sums::Ordered { bases, correlations, .. } = &self.sums else { return strength };
        if credit(p_value) == 0.0 {
            return strength;
        }
        for Explanation { side, level, .. } in &mut strength.explanations {
            if flag::is_rare(bases[1 - *side]) {
                let flag = bases[1 - *side].over(self.sides[1 - *side].sorted());
                flag::improve(level, flag, self.sides[*side].sorted(), self.all_rows);
            }
        }
        let levels = self.ladder.levels.map(pattern::levels);
        let kurtosis = |side: usize, direction: &[f64]| bases[side].kurtosis(direction);
        strength.pattern =
            Pattern::best(correlations.view(), levels, rows, strength.share(), kurtosis);
        strength
    }

    /// How well one side explains the other.
    fn explanation(&self, side: usize) -> Explanation {
        let rows = self.ladder.rows;
        let of_indicators =
            |categories: &Categories, levels: &[Level], sum: &dyn Fn(&Level) -> f64| {
                let target = Target::categories(categories);
                let diversity = target.diversity.unwrap_or(1.0);
                let level = Prediction::new(levels, &target, rows, |level| sum(level) / diversity);
                Explanation { side, level, ..Explanation::default() }
            };
        match &self.sums {
            Sums::Ordered { bases, correlations, .. } => {
                let correlations = from_side(correlations, side);
                let explained = |level: &Level, feature: usize| {
                    (0..level.count).map(|own| correlations[[own, feature]].powi(2)).sum()
                };
                Explanation::of_features(
                    side,
                    &bases[side].levels,
                    bases[1 - side],
                    rows,
                    explained,
                )
            }
            Sums::Mixed { side: own, categories, other, explained } if *own == side => {
                let explained = |_: &Level, feature: usize| explained[feature].by_each;
                Explanation::of_features(side, &[categories.each], other.basis, rows, explained)
            }
            Sums::Mixed { categories, other, explained, .. } => {
                of_indicators(categories, &other.basis.levels, &|level| {
                    explained[..level.count].iter().map(|feature| feature.of_indicators).sum()
                })
            }
            Sums::Nominal { categories, of_indicators: sums } => {
                of_indicators(categories[1 - side], &[categories[side].each], &|_| sums[side])
            }
        }
    }

    fn noise(&self, source: Source<'_>) -> f64 {
        let mut influence = Influence::default();
        match (&self.sums, source) {
            (Sums::Ordered { bases, cells, correlations }, _) => {
                let directions = match source {
                    Source::Pattern(pattern) => pattern.directions.clone(),
                    Source::Feature { side, feature, features, .. } => {
                        let correlations = from_side(correlations, side);
                        let fitted =
                            Vec::from_iter((0..features).map(|own| correlations[[own, feature]]));
                        if side == 0 { [fitted, unit(feature)] } else { [unit(feature), fitted] }
                    }
                };
                let [f, g] = [0, 1].map(|side| bases[side].transform(&directions[side]));
                influence = Influence { sums: cells.power_sums([&f, &g]) };
            }
            (Sums::Mixed { side, other, .. }, Source::Feature { feature, .. }) => {
                let of_bin = other.basis.transform(&unit(feature));
                let bins = other.bins(self.all_rows);
                let sorted = self.sides[*side].sorted();
                let bins = depmeter_copula::gather(&bins, sorted.order);
                for category in sorted.values() {
                    let rows = bins[category.clone()].iter().zip(&sorted.order[category.clone()]);
                    let values =
                        rows.map(|(&bin, &row)| (of_bin[usize::from(bin)], sorted.weight(row)));
                    let sum: f64 = values.clone().map(|(value, weight)| value * weight).sum();
                    let mean = sum / sorted.size(category);
                    values.for_each(|(value, weight)| influence.add(mean, value, weight));
                }
            }
            _ => return 1.0,
        }
        influence.noise()
    }

    fn curve(&self, &Explanation { side, ref level, .. }: &Explanation) -> Shape {
        let Sums::Ordered { bases, cells, correlations } = &self.sums else { return Shape::Groups };
        let bins = || {
            let sums = cells.sums_by_bin(side, bases[1 - side].feature(0));
            Vec::from_iter(
                sums.into_iter()
                    .zip(&bases[side].bins.sizes)
                    .map(|(sum, &rows)| Stretch { sum, rows }),
            )
        };
        let correlations = from_side(correlations, side);
        curve::of_first_features(bases[side], level, correlations)
            .unwrap_or_else(|| curve::of_prediction(&bins(), level, correlations))
    }
}

/// The correlations with a row for each feature of one side.
fn from_side(correlations: &Array2<f64>, side: usize) -> ArrayView2<'_, f64> {
    if side == 0 { correlations.view() } else { correlations.t() }
}

/// The direction of one feature alone.
pub(super) fn unit(feature: usize) -> Vec<f64> {
    (0..=feature).map(|index| f64::from(index == feature)).collect()
}
