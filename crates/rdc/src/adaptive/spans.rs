//! Two sides through the spans of their terms: the way of any side with several columns.

use depmeter_features::adaptive::{Binned, Span, Sums};
use depmeter_measure::{Error, Report, Shape};
use ndarray::{Array1, Array2, s};

use super::influence::Influence;
use super::ladder::Ladder;
use super::pair::unit;
use super::pattern::Pattern;
use super::strength::{Explanation, Source, Strength};

/// Some columns with the span of their terms.
#[derive(Clone, Copy)]
pub(super) struct Spanned<'s> {
    pub(super) span: &'s Span,
    pub(super) columns: &'s [Binned<'s>],
}

impl Spanned<'_> {
    pub(super) fn transform(self, direction: &[f64]) -> Vec<f64> {
        self.span.transform(self.columns, &Array1::from(direction.to_vec()))
    }
}

pub(super) struct Spans<'s> {
    pub(super) sides: [Spanned<'s>; 2],
    sums: Sums<'s>,
    pub(super) correlations: Array2<f64>,
    pub(super) ladder: Ladder<'s>,
}

impl<'s> Spans<'s> {
    pub(super) fn new(sides: [Spanned<'s>; 2]) -> Result<Self, Error> {
        let [x, y] = sides;
        let rows = x.columns[0].bins.len();
        if let (Some(x), Some(y)) = (x.span.levels.first(), y.span.levels.first()) {
            depmeter_cca::check_ranks(rows, x.count, y.count)?;
        }
        let sums = x.span.sums(x.columns, y.span, y.columns);
        let correlations = sums.correlations();
        let ladder = Ladder::new(correlations.view(), [&x.span.levels, &y.span.levels], rows);
        Ok(Self { sides, sums, correlations, ladder })
    }

    /// The best block, if its share is above `to_beat`.
    pub(super) fn pattern(&self, to_beat: f64) -> Option<Pattern> {
        let Ladder { levels, rows, .. } = self.ladder;
        let kurtosis = |side: usize, direction: &[f64]| {
            let values = self.sides[side].transform(direction);
            values.iter().map(|value| value.powi(4)).sum::<f64>() / rows as f64
        };
        Pattern::best(self.correlations.view(), levels, rows, to_beat, kurtosis)
    }

    /// Each side against each column of the other, and the patterns of both.
    pub(super) fn strength(&self) -> Strength {
        let mut strength = Strength { rows: self.ladder.rows, ..Strength::default() };
        for side in 0..2 {
            for (column, target) in self.sides[1 - side].columns.iter().enumerate() {
                let with = self.sums.with_column(side, column);
                let rows = target.bins.len() as f64;
                let varies = target.basis.bins.sizes.iter().all(|&size| size + 1.0 < rows);
                if with.ncols() > 0 && varies {
                    let levels = &self.sides[side].span.levels;
                    let explanation = Explanation::of_correlations(
                        side,
                        levels,
                        &target.basis,
                        strength.rows,
                        with.view(),
                        None,
                    );
                    strength.explanations.push(Explanation { column, ..explanation });
                }
            }
        }
        strength.pattern = self.pattern(strength.share());
        strength
    }

    pub(super) fn describe(&self, strength: &Strength, p_value: f64) -> Report {
        let noise = |source: Source<'_>| {
            let [f, g] = match source {
                Source::Pattern(pattern) => {
                    [0, 1].map(|side| self.sides[side].transform(&pattern.directions[side]))
                }
                Source::Feature { side, column, feature, features } => {
                    let fitted =
                        self.sums.with_column(side, column).slice(s![..features, feature]).to_vec();
                    let target = &self.sides[1 - side].columns[column];
                    let of_bin = target.basis.transform(&unit(feature));
                    let values = target.bins.iter().map(|&bin| of_bin[usize::from(bin)]).collect();
                    [self.sides[side].transform(&fitted), values]
                }
            };
            Influence::of_rows(&f, &g, &depmeter_measure::Weights::equal(f.len())).noise()
        };
        strength.describe(p_value, noise, |_| Shape::Pattern)
    }
}
