//! The distribution sort against a plain stable sort.

use depmeter_copula::{Error, Ordinal, Quantiles, Ranking};
use depmeter_simd::{levels, with_level};
use ndarray_rand::rand::{Rng, SeedableRng, seq::SliceRandom};
use rand_xoshiro::Xoshiro256PlusPlus;

/// The quantiles of a long column of these shapes need no ranking.
const SPREAD_OUT: [&str; 4] = ["uniform", "cauchy", "sorted", "rounded"];

fn assert_matches_plain_sort<T: Ordinal + PartialOrd>(name: &str, values: &[T]) {
    let mut order: Vec<u32> = (0..values.len() as u32).collect();
    order.sort_by(|&a, &b| values[a as usize].partial_cmp(&values[b as usize]).unwrap());
    let mut ranks = vec![0.0; values.len()];
    let mut groups = Vec::new();
    let mut start = 0;
    for rows in order.chunk_by(|&a, &b| values[a as usize] == values[b as usize]) {
        for &row in rows {
            ranks[row as usize] = start as f64 + (rows.len() as f64 + 1.0) / 2.0;
        }
        groups.push(start..start + rows.len());
        start += rows.len();
    }
    for level in levels() {
        let ranking = with_level(level, || Ranking::new(values)).unwrap();
        let case = format!("{name}, {} rows", values.len());
        assert!(ranking.order() == order, "{case}");
        assert!(ranking.ranks() == ranks, "{case}");
        assert!(ranking.groups().eq(groups.iter().cloned()), "{case}");
        assert_eq!(ranking.distinct(), groups.len(), "{case}");
        match with_level(level, || Quantiles::of_values(values)) {
            Some(quantiles) => assert!(&quantiles == ranking.cut(), "{case}"),
            None => assert!(values.len() < 10_000 || !SPREAD_OUT.contains(&name), "{case}"),
        }
    }
}

#[test]
fn floats_of_every_shape_and_length() {
    type Shape = fn(f64, usize) -> f64;
    let shapes: [(&str, Shape); 19] = [
        ("uniform", |u, _| u),
        ("cauchy", |u, _| (u * std::f64::consts::PI).tan()),
        ("every magnitude", |u, i| {
            (1440.0 * u - 740.0).exp() * if i % 3 == 0 { -1.0 } else { 1.0 }
        }),
        ("sorted", |_, i| i as f64),
        ("reversed", |_, i| -(i as f64)),
        ("constant", |_, _| 0.7),
        ("five levels", |u, _| (5.0 * u).floor()),
        ("rounded", |u, _| (1e4 * u).round() / 100.0),
        ("mostly zeros", |u, i| if i % 10 == 0 { u } else { 0.0 }),
        ("zeros amid ties", |u, i| if i % 4 == 0 { (40.0 * u).floor() - 20.5 } else { 0.0 }),
        ("nested majorities", |u, _| u.ln().floor()),
        ("pairs and triples", |u, _| (5e4 * u).floor()),
        ("ties across words", |_, i| (i / 65) as f64 + f64::from(i % 130 > 69) / (i + 2) as f64),
        ("close ties", |u, i| (i % 3000) as f64 + (3.0 * u).floor() * 1e-11),
        ("signed zeros", |u, i| [0.0, -0.0, 5e-324, -5e-324, u][i % 5]),
        ("extremes", |u, i| [f64::INFINITY, f64::NEG_INFINITY, f64::MAX, f64::MIN, u][i % 5]),
        ("offset with sentinels", |u, i| if i % 20 == 0 { -999.0 } else { 1.7e9 + u }),
        ("adjacent floats", |u, i| f64::from_bits((1 + i as u64 % 2) << 61 | (300.0 * u) as u64)),
        ("nested clusters", |u, i| 1.0 + u * 1e-3_f64.powi(i as i32 % 6)),
    ];
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    for (name, shape) in shapes {
        for n in [0, 1, 2, 17, 128, 129, 1000, 4095, 4096, 70_001] {
            let values: Vec<f64> = (0..n).map(|i| shape(rng.random(), i)).collect();
            assert_matches_plain_sort(name, &values);
        }
    }
}

#[test]
fn integers_keep_all_64_bits() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(2);
    for n in [5, 300, 20_000] {
        let nanoseconds: Vec<i64> =
            (0..n).map(|_| 1_700_000_000_000_000_000 + rng.random_range(0..200)).collect();
        assert_matches_plain_sort("nanoseconds", &nanoseconds);
        let extremes: Vec<i64> = (0..n)
            .map(|i| [i64::MIN, i64::MAX, 0, rng.random(), rng.random::<i64>() >> 40][i % 5])
            .collect();
        assert_matches_plain_sort("extremes", &extremes);
        assert_matches_plain_sort("smallest", &vec![i64::MIN; n]);
    }
}

#[test]
fn nan_is_refused_with_its_row() {
    assert_eq!(
        Ranking::new(&[1.0, 2.0, f64::NAN, -f64::NAN]).unwrap_err(),
        Error::Missing { row: 2 }
    );
}

#[test]
fn permuting_and_splitting_ties_equal_a_fresh_stable_sort() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(3);
    let values: Vec<u32> = (0..500).map(|_| rng.random_range(0..300)).collect();
    let mut rows: Vec<u32> = (0..500).collect();
    rows.shuffle(&mut rng);
    let ranking = Ranking::new(&values).unwrap();

    let moved: Vec<u32> = rows.iter().map(|&row| values[row as usize]).collect();
    let permuted = ranking.permuted(&rows);
    assert_eq!(permuted.ranks(), Ranking::new(&moved).unwrap().ranks());
    assert!(permuted.order().is_sorted_by_key(|&row| (moved[row as usize], row)));
    let untied = Ranking::new(&rows).unwrap().permuted(&rows);
    assert!(untied.order().is_sorted_by_key(|&row| rows[rows[row as usize] as usize]));
    assert_eq!(untied.positions(), depmeter_copula::invert(untied.order()));

    let split = ranking.order_splitting_ties(&rows);
    rows.sort_by_key(|&row| values[row as usize]);
    assert_eq!(split, rows);
}

#[test]
fn random_mixtures_of_ties_and_clusters() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(4);
    for case in 0..400 {
        // Each part has a centre, a step between its values, their number, and a share of the rows.
        let parts: [(f64, f64, u32, f64); 4] = std::array::from_fn(|_| {
            let step = 10_f64.powi(rng.random_range(-16..3));
            (rng.random_range(-2..3).into(), step, 1 << rng.random_range(0..16), rng.random())
        });
        let values: Vec<f64> = (0..rng.random_range(100..6000))
            .map(|_| {
                let part = parts.iter().find(|part| rng.random_bool(part.3)).unwrap_or(&parts[0]);
                part.0 + part.1 * f64::from(rng.random_range(0..part.2))
            })
            .collect();
        assert_matches_plain_sort(&format!("mixture {case}"), &values);
    }
}
