//! A quick look at every triple: the products of two columns, less what each tells alone, against
//! every later column. That is one matrix product.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use depmeter_measure::{Frame, Weights};
use depmeter_regress::vectors::{Orthonormal, Vector, cross, product};
use rayon::prelude::*;

use crate::confirm::sampled;
use crate::products::{Lead, LowFeatures, Shortlist, evidence};

/// Triples times rows, about ten seconds. Past it the screen takes a sample of the rows.
const WORK: f64 = 2e10;
const LEAST_ROWS: usize = 1000;
const MOST_ROWS: usize = 50_000;

/// This many pairs share one pass over the later columns, which do not fit the cache.
const PAIRS_A_PASS: usize = 8;

pub(super) struct Leads {
    /// The best first.
    pub(super) best: Vec<Lead<3>>,
    pub(super) is_complete: bool,
}

/// The `count` likeliest triples. It ends early once `go_on` says no.
pub(super) fn screen(
    frame: &Frame<'_>,
    target: Option<usize>,
    count: usize,
    go_on: &(impl Fn() -> bool + Sync),
) -> Leads {
    let columns = frame.series();
    let triples = (columns.len() as f64).powi(3) / 6.0;
    // A target comes first, and only the triples that begin with it are looked at.
    let mut places: Vec<usize> = (0..columns.len()).collect();
    places[..=target.unwrap_or(0)].rotate_right(1);
    let (triples, firsts) = if target.is_some() {
        (3.0 * triples / columns.len() as f64, 1)
    } else {
        (triples, columns.len())
    };
    let columns = sampled(
        &Vec::from_iter(places.iter().map(|&place| columns[place].clone())),
        ((WORK / triples) as usize).clamp(LEAST_ROWS, MOST_ROWS),
        frame.structure(),
    );
    let (low, is_complete) = (LowFeatures::new(&columns), AtomicBool::new(true));
    let with_later = |first: usize| {
        let mut shortlist = Shortlist::new(count);
        let seconds: Vec<usize> = (first + 1..low.width() - 1).collect();
        for seconds in seconds.chunks(PAIRS_A_PASS) {
            if !go_on() {
                is_complete.store(false, Relaxed);
                break;
            }
            offer(&low, first, seconds, &mut shortlist);
        }
        shortlist
    };
    let all = (0..firsts).into_par_iter().with_max_len(1).map(with_later);
    let mut best = all.reduce(|| Shortlist::new(count), Shortlist::merged).best();
    for lead in &mut best {
        lead.columns = lead.columns.map(|column| places[column]);
        lead.columns.sort_unstable();
    }
    Leads { best, is_complete: is_complete.into_inner() }
}

/// Offers each triple of the first column, one of the second, and a later one.
fn offer(low: &LowFeatures, first: usize, seconds: &[usize], shortlist: &mut Shortlist<3>) {
    let of_pairs: Vec<Vec<Vector>> =
        seconds.iter().map(|&second| pure_products(low.of(first), low.of(second))).collect();
    let products: Vec<&Vector> = of_pairs.iter().flatten().collect();
    let start = seconds[0] + 1;
    let later = low.from(start);
    let Some(rows) = later.first().map(|feature| feature.len()) else { return };
    let sums = cross(&products, later).into_raw_vec_and_offset().0;
    let mut of_products = sums.chunks(later.len());
    for (&second, products) in seconds.iter().zip(&of_pairs) {
        let of_pair: Vec<&[f64]> = of_products.by_ref().take(products.len()).collect();
        for third in second + 1..low.width() {
            let places = low.places(third, start);
            let of_triple = of_pair.iter().flat_map(|sums| &sums[places.clone()]);
            let evidence = evidence(of_triple, 1.0 / rows as f64);
            shortlist.offer(Lead { evidence, columns: [first, second, third] });
        }
    }
}

/// The products of two columns' features, orthonormal, and orthogonal to the features themselves.
/// Without that, a column that follows either of the two would seem to follow their product.
fn pure_products(a: &[Vector], b: &[Vector]) -> Vec<Vector> {
    let mut all = vec![vec![1.0; a.first().map_or(0, Vec::len)]];
    all.extend(a.iter().chain(b).cloned());
    let simpler = all.len();
    all.extend(a.iter().flat_map(|a| b.iter().map(|b| product(a, b))));
    let mut all = Orthonormal::new(&all, &Weights::equal(all[0].len()), 0.0);
    all.vectors.split_off(all.kept.partition_point(|&place| place < simpler))
}

#[cfg(test)]
mod tests {
    use depmeter_measure::Random;

    use super::*;

    /// For two-valued columns, the evidence is n times a squared partial correlation of the product,
    /// which the textbook's recursion gives.
    #[test]
    fn the_screen_equals_its_plain_twin() {
        let (rows, mut random) = (700, Random::new(1, "triples", 0));
        let mut flag = |_| (0..rows).map(|_| f64::from(random.uniform() < 0.4)).collect();
        let columns: Vec<Vec<f64>> = (0..12).map(&mut flag).collect();
        let less = |a: &[f64], b: &[f64]| -> Vec<f64> {
            let slope = a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>() / squares(b);
            a.iter().zip(b).map(|(a, b)| a - slope * b).collect()
        };
        fn squares(values: &[f64]) -> f64 {
            values.iter().map(|value| value * value).sum()
        }
        let series: Vec<_> =
            columns.iter().map(|c| crate::Series::floats("x", c).unwrap()).collect();
        let leads = screen(&Frame::new(series).unwrap(), None, 1000, &|| true).best;
        assert_eq!(leads.len(), 220);
        for lead in leads {
            let [a, b, c] = lead.columns.map(|column| less(&columns[column], &vec![1.0; rows]));
            let pure = less(
                &less(
                    &less(&Vec::from_iter(a.iter().zip(&b).map(|(a, b)| a * b)), &vec![1.0; rows]),
                    &a,
                ),
                &less(&b, &a),
            );
            let share = 1.0 - squares(&less(&c, &pure)) / squares(&c);
            assert!((lead.evidence - rows as f64 * share).abs() < 1e-3);
        }
    }
}
