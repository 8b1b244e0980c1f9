//! The framework, driven by a toy measure.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use depmeter_measure::*;
use ndarray::{ShapeBuilder, array, s};

/// The number of rows in which both sides have the same rank. It counts its summaries.
#[derive(Default)]
struct Matches(AtomicUsize);

impl PairMeasure for Matches {
    type Summary = ();

    fn summarise(&self, side: &Sample<'_>) -> Result<(), Error> {
        self.0.fetch_add(1, Relaxed);
        side.require_one_column()?.require_ranks(2)
    }

    fn compare(&self, x: Side<'_, ()>, y: Side<'_, ()>) -> Result<f64, Error> {
        Ok(x.ranking().ranks().into_iter().zip(y.ranking().ranks()).filter(|(a, b)| a == b).count()
            as f64)
    }
}

#[test]
fn permutation_p_value_approaches_the_exact_count() {
    // Seven of the 24 arrangements of four rows leave at least two in place.
    let measure = Matches::default();
    let test = Permutations::new(20_000).test(&measure, &[1, 2, 3, 4], &[1, 2, 4, 3]).unwrap();
    // Five standard errors of 20,000 draws.
    assert!((test.p_value - 7.0 / 24.0).abs() < 0.016);
    assert_eq!((test.score, test.n, test.null), (2.0, 4, Null::Permutations(20_000)));
    assert_eq!(measure.0.into_inner(), 2);
}

#[test]
fn permutation_p_value_ignores_row_order() {
    let test = |x: [i32; 6], y: [i32; 6]| {
        Permutations::new(300).test(&Matches::default(), &x, &y).unwrap()
    };
    assert_eq!(
        test([1, 1, 2, 2, 3, 4], [1, 2, 2, 1, 3, 4]),
        test([4, 2, 1, 3, 2, 1], [4, 1, 2, 3, 2, 1])
    );
}

#[test]
fn permutations_stop_early_cancel_and_check_their_count() {
    let (measure, x, y) = (Matches::default(), [1, 2, 3, 4], [2, 3, 4, 1]);
    let test = measure.test(&x, &y).unwrap();
    assert_eq!((test.p_value, test.null), (1.0, Null::Permutations(25)));
    let stop =
        |done, _| if done > 100 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
    assert_eq!(
        Permutations::new(999).progress(&stop).test(&measure, &x, &y),
        Err(Error::Cancelled)
    );
    assert!(matches!(Permutations::new(0).test(&measure, &x, &y), Err(Error::Setting { .. })));
}

#[test]
fn a_scorer_summarises_each_column_once_and_confines_errors() {
    let sample = Sample::from_columns(&[[1.0, 2.0, 3.0], [1.0, 3.0, 2.0], [5.0; 3]]).unwrap();
    let measure = Matches::default();
    let scorer = measure.bind(&sample).unwrap();
    assert_eq!(scorer.score(0, 2), Err(Error::Constant { column: "column[2]".into() }));
    assert_eq!((scorer.score(0, 1), scorer.score(1, 1)), (Ok(1.0), Ok(3.0)));
    assert_eq!(scorer.score(0, 3), Err(Error::NoSuchColumn { index: 3, columns: 3 }));
    assert_eq!(measure.0.load(Relaxed), 3);
}

#[test]
fn every_memory_order_gives_the_same_columns() {
    let by_row = array![[3.0, 1.0], [1.0, 2.0], [2.0, 3.0]];
    let by_column = ndarray::Array2::from_shape_fn((3, 2).f(), |at| by_row[at]);
    let upside_down = by_column.slice(s![..;-1, ..]).to_owned();
    for view in [by_row.view(), by_column.view(), upside_down.slice(s![..;-1, ..])] {
        let ranks: Vec<_> =
            view.as_sample("x").unwrap().rankings().iter().map(|ranking| ranking.ranks()).collect();
        assert_eq!(ranks, [[3.0, 1.0, 2.0], [1.0, 2.0, 3.0]]);
    }
    let error = array![[1.0, 2.0], [3.0, f32::NAN]].as_sample("x").unwrap_err();
    assert_eq!(error, Error::Missing { column: "x[1]".into(), row: 1 });
}

#[test]
fn scaling_survives_the_ends_of_the_range() {
    let scaled = |values: &[f64]| Column::floats("x", values).unwrap().scaled().unwrap().clone();
    assert_eq!(scaled(&[f64::MAX, f64::MIN]).values, [0.0, -2.0 + f64::EPSILON]);
    let tiny = scaled(&[5e-324, 1.5e-323]);
    assert_eq!((tiny.values, tiny.exponent), (vec![0.0, 1.0], -1073));
    let wide = Column::integers("x", &[i64::MIN, i64::MAX]).unwrap();
    assert_eq!(wide.scaled().unwrap().values, [-1.0, 0.0]);
}
