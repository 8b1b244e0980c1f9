//! Best order score search (Andrews, Ramsey, Sanchez-Romero, Camchong and Kummerfeld, 2023). Each column
//! takes its parents from those before it, and each in turn moves to the place where the total score is
//! highest.

use depmeter_measure::Error;

use super::family::Families;
use super::gram::Gram;
use crate::Pair;
use crate::progress::Counter;

/// The search has nearly always settled after half as many.
const MAX_SWEEPS: usize = 8;

/// The order that was found, and each column's parents.
pub(super) struct Ordering {
    pub(super) places: Vec<usize>,
    pub(super) parents: Vec<Vec<usize>>,
}

impl Ordering {
    pub(super) fn later(&self, pair: &Pair) -> usize {
        if self.places[pair.x] > self.places[pair.y] { pair.x } else { pair.y }
    }

    /// The other parents of a pair's later column.
    pub(super) fn given(&self, pair: &Pair) -> Vec<usize> {
        self.parents[self.later(pair)]
            .iter()
            .copied()
            .filter(|&parent| parent != pair.x && parent != pair.y)
            .collect()
    }
}

/// Starts from this order of all columns. Each has at most 32 candidates, and is a candidate of its own.
pub(super) fn search(
    gram: &Gram,
    candidates: &[Vec<usize>],
    rows: f64,
    mut order: Vec<usize>,
    counter: &Counter<'_>,
) -> Result<Ordering, Error> {
    let mut families = Vec::from_iter(
        candidates.iter().enumerate().map(|(child, own)| Families::new(gram, child, own, rows)),
    );
    let mut places = inverse(&order);
    let earlier = |child: usize, places: &[usize]| -> u32 {
        candidates[child]
            .iter()
            .enumerate()
            .map(|(bit, &other)| u32::from(places[other] < places[child]) << bit)
            .sum()
    };
    for _ in 0..MAX_SWEEPS {
        let mut has_moved = false;
        for column in order.clone() {
            counter.advance(0)?;
            // Only its place among its candidates matters. It starts before them all, and passes one at a time.
            let mut others: Vec<usize> = (0..candidates[column].len()).collect();
            others.sort_by_key(|&bit| places[candidates[column][bit]]);
            let (mut totals, mut allowed, mut of_others) = (vec![0.0], 0, 0.0);
            for &bit in &others {
                let other = candidates[column][bit];
                let own_bit = candidates[other]
                    .iter()
                    .position(|&one| one == column)
                    .map_or(0, |bit| 1 << bit);
                let of_other = earlier(other, &places);
                of_others += families[other].best(of_other & !own_bit).score
                    - families[other].best(of_other | own_bit).score;
                allowed |= 1 << bit;
                totals.push(of_others + families[column].best(allowed).score);
            }
            let now = earlier(column, &places).count_ones() as usize;
            let best = (0..totals.len()).fold(now, |best, passed| {
                if totals[passed] > totals[best] + 1e-3 { passed } else { best }
            });
            if best != now {
                order.remove(places[column]);
                let last_passed = best.checked_sub(1).map(|last| candidates[column][others[last]]);
                order.insert(
                    order
                        .iter()
                        .position(|&other| Some(other) == last_passed)
                        .map_or(0, |place| place + 1),
                    column,
                );
                (places, has_moved) = (inverse(&order), true);
            }
        }
        if !has_moved {
            break;
        }
    }
    let of_child = |child: usize| {
        let parents = families[child].best(earlier(child, &places)).parents;
        parents.iter().map(|parent| candidates[child][usize::from(parent.place)]).collect()
    };
    Ok(Ordering { parents: (0..order.len()).map(of_child).collect(), places })
}

fn inverse(order: &[usize]) -> Vec<usize> {
    let mut places = vec![0; order.len()];
    order.iter().enumerate().for_each(|(place, &column)| places[column] = place);
    places
}
