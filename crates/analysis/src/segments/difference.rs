//! Cochran's test of homogeneity (1954) on the correlations of the features, and a test for one segment that stands
//! apart from the others.

use depmeter_stattests::{HarmonicMean, SMALLEST_P, tails};
use ndarray::{Array1, Array2, Axis};

use super::estimates::{Deviations, Estimates};
use super::table::{Side, Table, Tables};

/// A block of c correlations has the weight 1/c to this power. Most differences are in the first few.
const WEIGHT_POWER: f64 = 1.5;

/// How far a link differs between segments.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Difference {
    /// For two straight links, the difference of their correlations. It is 0 where chance explains it, and
    /// at most about 2.
    pub size: f64,
    /// The chance of so large a difference if the link is the same in all segments.
    pub p_value: f64,
}

pub(super) fn test(tables: &Tables, estimates: &Estimates) -> Difference {
    let Estimates { values, variances, .. } = estimates;
    let (segments, Deviations { squares: of_segments, expected, covariances }) =
        (values.nrows(), estimates.deviations());
    let means = expected.sum_axis(Axis(0));
    // Cochran's Q of each correlation, and each segment's part of it, as multiples of their means.
    let (ratios, own_ratios) = (of_segments.sum_axis(Axis(0)) / &means, of_segments / expected);
    let squared_correlations = covariances.pow2() / &means / means.view().insert_axis(Axis(1));

    let replicates = Array1::from_iter(tables.all.iter().map(|table| table.counts.sum()));
    let parts = (&replicates / replicates.sum()).insert_axis(Axis(1));
    let spread = (values - (values * &parts).sum_axis(Axis(0))).pow2();
    // For two segments these are the squared difference of a correlation, and what chance gives of it.
    let pairwise = |squares: Array2<f64>| {
        2.0 * (squares * &parts).sum_axis(Axis(0)) / (1.0 - parts.pow2().sum())
    };
    let (squares, chance) = (
        pairwise(spread),
        pairwise(
            variances * &(1.0 - &parts) * &(1.0 - &parts)
                + ((variances * &parts.pow2()).sum_axis(Axis(0)) - variances * &parts.pow2()),
        ),
    );

    // The few rows of a rare flag are no more replicates than their number.
    let varied = tables.sides[0].varied.min(tables.sides[1].varied).max(2.0);
    let freedom_of = |table: &Table| table.replicates.min(varied) - 1.0;
    let freedom = tables.all.iter().map(freedom_of).fold(f64::INFINITY, f64::min);
    let (mut all, mut size, mut surest) = (HarmonicMean::default(), 0.0, 0.0);
    for (a, b) in itertools::iproduct!(ladder(&tables.sides[0]), ladder(&tables.sides[1])) {
        let block = Vec::from_iter(
            (0..a)
                .flat_map(|row| (0..b).map(move |column| row * tables.sides[1].features + column)),
        );
        let (count, others) = (block.len() as f64, (segments - 1) as f64);
        let sum = |values: &Array1<f64>| block.iter().map(|&cell| values[cell]).sum::<f64>();
        // Satterthwaite's scale.
        let of_cell = |&cell: &usize| {
            block.iter().map(|&other| squared_correlations[[cell, other]]).sum::<f64>()
        };
        let scale = (block.iter().map(of_cell).sum::<f64>() / count).max(1.0);
        let tail = |ratios: f64, terms: f64, freedom: f64| {
            let statistic = terms * ratios / scale;
            tails::explained(statistic / (statistic + freedom), terms * count / scale, freedom)
        };
        let weight = count.powf(-WEIGHT_POWER);
        all.add(weight, tail(sum(&ratios), others, freedom));
        // Q spreads its evidence over all segments. Of two, each stands apart as far as the other.
        for (ratios, table) in
            own_ratios.rows().into_iter().zip(&tables.all).filter(|_| segments > 2)
        {
            let ratios = block.iter().map(|&cell| ratios[cell]).sum();
            all.add(weight / segments as f64, tail(ratios, 1.0, freedom_of(table)));
        }

        let excess = (sum(&squares) - sum(&chance)) / a.min(b) as f64;
        let bound =
            excess - 2.0 * (2.0 * scale / (others * count)).sqrt() * sum(&chance) / a.min(b) as f64;
        if bound > surest {
            (surest, size) = (bound, excess.sqrt());
        }
    }
    let p_value = all.p_value().max(SMALLEST_P);
    Difference { size: if p_value < NO_EVIDENCE { size } else { 0.0 }, p_value }
}

/// From this p-value up a difference has the size 0, as a score has.
const NO_EVIDENCE: f64 = 0.2;

/// The numbers of features at which a side is looked at.
fn ladder(side: &Side) -> Vec<usize> {
    let mut counts = Vec::from_iter(
        [1, 2, 4].into_iter().filter(|&count| !side.is_nominal && count < side.features),
    );
    counts.push(side.features);
    counts
}
