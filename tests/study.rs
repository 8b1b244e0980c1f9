//! Queries and whole studies.

use std::ops::ControlFlow;

use depmeter::table::Reader;
use depmeter::{
    AdaptiveRdc, Error, Layout, Measure, Null, PairMeasure, PairsOptions, Permutations, Query,
    Remark, Sample, Scope, SearchOptions, SelectOptions, Side, Significance, Study, Tester,
};
use depmeter_measure::Random;

use crate::analysis::frame;

fn penguins(scope: &Scope) -> Study<'static> {
    let table = Reader::default().read(&include_bytes!("../data/penguins.csv")[..]).unwrap();
    Study::new(table, scope).unwrap()
}

/// The rank, in y, of the row where x is least. It says nothing of its symmetry.
struct Lopsided;

impl PairMeasure for Lopsided {
    type Summary = ();

    fn summarise(&self, _side: &Sample<'_>) -> Result<(), Error> {
        Ok(())
    }

    fn compare(&self, x: Side<'_, ()>, y: Side<'_, ()>) -> Result<f64, Error> {
        Ok(y.ranking().ranks()[x.ranking().order()[0] as usize])
    }
}

#[test]
fn a_matrix_mirrors_no_measure_that_does_not_claim_symmetry() {
    let table = Reader::default().read(&b"a,b\n1,30\n2,10\n3,20\n"[..]).unwrap();
    let options = PairsOptions { layout: Layout::Matrix, ..PairsOptions::default() };
    let square = Study::new(table, &Scope::default()).unwrap().pairs(&Lopsided, &options).unwrap();
    assert_eq!((square.number("b", 0), square.number("a", 1)), (Some(3.0), Some(2.0)));
}

#[test]
fn the_exact_p_value_of_a_small_set_obeys_the_seed_and_the_callback() {
    let mut compared = 0;
    for run in 0..40 {
        let mut random = Random::new(1, "small set", run);
        let columns: Vec<Vec<f64>> =
            (0..3).map(|_| [(); 40].map(|()| random.uniform()).into()).collect();
        let frame = frame(&columns);
        let answer = |permutations: Permutations<'_>| {
            let tester = Tester::new(&AdaptiveRdc, &frame, Significance::Automatic(permutations))?;
            tester.answer(Query::Among(&[0, 1, 2]))
        };
        let usual = answer(Permutations::default()).unwrap();
        if usual.null != Some(Null::Formula) {
            let others = [1, 2, 3].map(|seed| answer(Permutations::default().seed(seed)).unwrap());
            assert!(others.iter().any(|other| other.p_value != usual.p_value));
            let stop = |_, _| ControlFlow::Break(());
            assert_eq!(answer(Permutations::default().progress(&stop)), Err(Error::Cancelled));
            compared += 1;
        }
    }
    assert!(compared > 0);
}

#[test]
fn a_given_column_explains_a_link_away() {
    let mut random = Random::new(1, "chain", 0);
    let cause: Vec<f64> = (0..500).map(|_| random.uniform()).collect();
    let mut effect = || cause.iter().map(|cause| cause + 0.3 * random.normal()).collect();
    let columns = [effect(), effect(), cause.clone()];
    let frame = frame(&columns);
    let tester = Tester::new(&AdaptiveRdc, &frame, Significance::default()).unwrap();
    let p_value =
        |given| tester.answer(Query::Given { x: 0, y: 1, given }).unwrap().p_value.unwrap();
    assert!(p_value(&[]) < 1e-15 && p_value(&[2]) > 0.001);

    let tester = Tester::new(&Lopsided, &frame, Significance::default()).unwrap();
    let refusal = tester.answer(Query::Given { x: 0, y: 1, given: &[2] }).unwrap_err();
    assert!(refusal.to_string().contains("no given columns"));
}

#[test]
fn every_study_can_be_cancelled() {
    let stop = |_, _| ControlFlow::Break(());
    let study = penguins(&Scope { target: Some(5), ordered: true, ..Scope::default() });
    let study = study.progress(&stop);
    assert_eq!(study.score(&[]), Err(Error::Cancelled));
    assert_eq!(study.pairs(&AdaptiveRdc, &PairsOptions::default()), Err(Error::Cancelled));
    assert_eq!(study.select(&AdaptiveRdc, &SelectOptions::default()), Err(Error::Cancelled));
    let search = study.search(&Measure::default().joint(), &SearchOptions::default()).unwrap();
    assert_eq!(search.remarks, [Remark::StoppedEarly(0)]);
}
