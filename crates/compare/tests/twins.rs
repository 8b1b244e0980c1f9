//! Each fast path beside its definition, written out plainly.

use depmeter_compare::*;
use depmeter_measure::Random;
use depmeter_simd::{levels, with_level};
use ndarray::{Array2, Axis};

/// Dependent columns: continuous, heavy-tailed, five-level or mostly zero, by `kind`.
fn data(rows: usize, width: usize, kind: u64) -> [Array2<f64>; 2] {
    let mut random = Random::new(kind, "twins", rows as u64);
    let x = Array2::from_shape_simple_fn((rows, width), || random.normal());
    let y = x.mapv(|value| value * value + value + random.normal());
    let shape = |value: f64| {
        [value, value.powi(5), value.round().clamp(-2.0, 2.0), (value - 0.3).max(0.0)]
            [kind as usize]
    };
    [x, y].map(|mut side| {
        side.mapv_inplace(shape);
        side.row_mut(0).fill(2.0);
        side.row_mut(1).fill(-1.0);
        side.row_mut(2).fill(1.5);
        side.row_mut(3).fill(-0.5);
        side
    })
}

fn distances(side: &Array2<f64>) -> Array2<f64> {
    let distance = |(i, j)| (&side.row(i) - &side.row(j)).mapv(|d| d * d).sum().sqrt();
    Array2::from_shape_fn((side.nrows(), side.nrows()), distance)
}

fn centred(matrix: &Array2<f64>, unbiased: bool) -> Array2<f64> {
    let (n, sums) = (matrix.nrows() as f64, matrix.sum_axis(Axis(0)));
    let (n1, n2) = if unbiased { (n - 1.0, n - 2.0) } else { (n, n) };
    let total = sums.sum();
    Array2::from_shape_fn(matrix.dim(), |(i, j)| match unbiased && i == j {
        true => 0.0,
        false => matrix[[i, j]] - (sums[i] + sums[j]) / n2 + total / (n1 * n2),
    })
}

fn cosine(a: &Array2<f64>, b: &Array2<f64>) -> f64 {
    (a * b).sum() / ((a * a).sum() * (b * b).sum()).sqrt()
}

fn gaussian(side: &Array2<f64>) -> Array2<f64> {
    let squares = distances(side).mapv(|d| d * d);
    let mut sorted: Vec<f64> = squares.iter().copied().filter(|&square| square > 0.0).collect();
    sorted.sort_by(f64::total_cmp);
    let median = (sorted[sorted.len() / 2 - 1] + sorted[sorted.len() / 2]) / 2.0;
    centred(&squares.mapv(|square| (-square / median).exp()), false)
}

fn ranks(side: &Array2<f64>) -> Array2<f64> {
    Array2::from_shape_fn(side.dim(), |(row, column)| {
        let value = side[[row, column]];
        side.column(column)
            .iter()
            .map(|&other| f64::from(other < value) + f64::from(other <= value))
            .sum()
    })
}

fn check(name: &str, expected: f64, fast: impl Fn() -> Result<f64, Error> + Sync) {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    for level in levels() {
        let got = pool.install(|| with_level(level, &fast)).unwrap();
        assert!((got - expected).abs() < 1e-10, "{name} at {level:?}: {got} for {expected}");
    }
}

#[test]
fn correlations_equal_their_definitions() {
    for (rows, kind) in
        [7, 64, 65, 1100].into_iter().flat_map(|rows| (0..4).map(move |kind| (rows, kind)))
    {
        let [x, y] = data(rows, 1, kind);
        let pearson = |x: &Array2<f64>, y: &Array2<f64>| {
            cosine(&(x - x.mean().unwrap()), &(y - y.mean().unwrap()))
        };
        let signs = |side: &Array2<f64>| {
            (side - &side.t()).mapv(|d| f64::from(d > 0.0) - f64::from(d < 0.0))
        };
        check("pearson", pearson(&x, &y), || Pearson.score(&x, &y));
        check("spearman", pearson(&ranks(&x), &ranks(&y)), || Spearman.score(&x, &y));
        check("kendall", cosine(&signs(&x), &signs(&y)), || Kendall.score(&x, &y));
    }
}

#[test]
fn distance_measures_equal_their_matrices() {
    for (rows, width) in [(7, 1), (8, 2), (66, 1), (67, 3), (1100, 1), (1030, 2)] {
        for kind in 0..4 {
            let [x, y] = data(rows, width, kind);
            let (a, b) = (distances(&x), distances(&y));
            let dcor = DistanceCorrelation::default();
            check("dcor", cosine(&centred(&a, false), &centred(&b, false)).sqrt(), || {
                dcor.score(&x, &y)
            });
            check("unbiased", cosine(&centred(&a, true), &centred(&b, true)), || {
                dcor.unbiased(true).score(&x, &y)
            });
            let hsic =
                |x: &Array2<f64>, y: &Array2<f64>| (gaussian(x) * gaussian(y)).mean().unwrap();
            check("hsic", hsic(&x, &y), || Hsic.score(&x, &y));
            check("chsic", hsic(&ranks(&x), &ranks(&y)), || CopulaHsic.score(&x, &y));
        }
    }
}

#[test]
fn the_median_of_millions_of_tied_vector_distances_is_exact() {
    let x = Array2::from_shape_fn((2500, 2), |(row, column)| ((row >> column) % 2) as f64);
    // A third of the distances are √2 and the rest 1, so the kernel is that of each column alone.
    let alone = (1.0 + (-1.0_f64).exp()) / 2.0;
    let expected = ((1.0 + (-2.0_f64).exp()) / 2.0).powi(2) - alone.powi(4);
    assert!((Hsic.score(&x, &x).unwrap() - expected).abs() < 1e-12);
}

#[test]
fn quadratic_work_is_refused_past_its_limit() {
    let x: Vec<f64> = (0..200_001).map(f64::from).collect();
    assert!(matches!(
        Hsic.score(&x, &x),
        Err(Error::TooLarge { limit: 200_000, found: 200_001, .. })
    ));
}

#[test]
fn a_wide_table_is_refused_by_what_there_is_too_much_of() {
    let table = |rows, width| Array2::from_shape_fn((rows, width), |(row, _)| row as f64);
    let refusal = |result| match result {
        Err(Error::TooLarge { what, limit, .. }) => (what, limit),
        other => panic!("{other:?}"),
    };
    // With 20 bins the work is 400·d²·(n + 400), and 1e11 are allowed.
    assert_eq!(refusal(Mac::default().score(&table(10, 781))), ("columns", 780));
    assert_eq!(refusal(Mac::default().score(&table(601, 500))), ("rows", 600));
    assert_eq!(refusal(TotalCorrelation::default().score(&table(10, 201))), ("columns", 200));
    assert_eq!(refusal(TotalCorrelation::default().score(&table(50_001, 40))), ("rows", 50_000));
}
