//! The ranks of the latest values of a stream.

use crate::sorted::untied_ranks;
use crate::{Ranking, Sorted};

/// The latest values of a column, kept in order as they arrive. NaN is a gap.
///
/// An arrival moves a part of two arrays, and a [`Ranking`] then takes one pass and no sort.
///
/// ```
/// let mut window = depmeter_copula::Sliding::new(4);
/// for value in [9.0, 3.0, f64::NAN, 7.0, 3.0] {
///     window.push(value);
/// }
/// assert_eq!(window.gaps(), 1);
/// assert_eq!(window.ranking(None).ranks(), [1.5, 3.0, 1.5]);
/// ```
#[derive(Clone, Debug)]
pub struct Sliding {
    capacity: usize,
    /// The window is the end of this. It is moved to the front once it has grown to twice its size.
    recent: Vec<f64>,
    /// The values that are no gaps, in order, and the number of each one's arrival. Numbers wrap.
    sorted: Vec<f64>,
    arrivals: Vec<u32>,
    next: u32,
    /// The sorted values that equal the one before.
    repeats: usize,
}

impl Sliding {
    /// An empty window of at most `capacity` values, and at least 1.
    pub fn new(capacity: usize) -> Self {
        Self {
            capacity: capacity.clamp(1, crate::MAX_ROWS),
            recent: Vec::new(),
            sorted: Vec::new(),
            arrivals: Vec::new(),
            next: 0,
            repeats: 0,
        }
    }

    /// Adds a value, and drops the oldest if the window is full.
    pub fn push(&mut self, value: f64) {
        // Equal values stand in order of arrival, so the oldest is the first of them.
        let is_full = self.values().len() == self.capacity;
        let leaving = self.values().first().copied().filter(|oldest| is_full && !oldest.is_nan());
        let vacant = match leaving {
            Some(oldest) => {
                let place = self.sorted.partition_point(|&other| other < oldest);
                self.repeats -= usize::from(self.sorted.get(place + 1) == Some(&oldest));
                place
            }
            None => {
                self.sorted.push(f64::NAN);
                self.arrivals.push(0);
                self.sorted.len() - 1
            }
        };
        if value.is_nan() {
            self.sorted.remove(vacant);
            self.arrivals.remove(vacant);
        } else {
            let after = self.sorted.partition_point(|&other| other <= value);
            let (moved, to, place) = if after > vacant {
                (vacant + 1..after, vacant, after - 1)
            } else {
                (after..vacant, after + 1, after)
            };
            self.sorted.copy_within(moved.clone(), to);
            self.arrivals.copy_within(moved, to);
            (self.sorted[place], self.arrivals[place]) = (value, self.next);
            self.repeats += usize::from(self.sorted[..place].last() == Some(&value));
        }
        if self.recent.len() == 2 * self.capacity {
            self.recent.drain(..self.capacity);
        }
        self.recent.push(value);
        self.next = self.next.wrapping_add(1);
    }

    /// The window, oldest first.
    pub fn values(&self) -> &[f64] {
        &self.recent[self.recent.len().saturating_sub(self.capacity)..]
    }

    /// The number of gaps in the window.
    pub fn gaps(&self) -> usize {
        self.values().len() - self.sorted.len()
    }

    /// Whether no value is infinite.
    pub fn is_finite(&self) -> bool {
        self.sorted.first().into_iter().chain(self.sorted.last()).all(|value| value.is_finite())
    }

    /// Whether the window holds two different values.
    pub fn varies(&self) -> bool {
        self.sorted.first() < self.sorted.last()
    }

    /// Exactly the ranking of the [`values`](Self::values) that are no gaps, and that `keep` marks.
    ///
    /// # Panics
    ///
    /// If `keep` is shorter than the window.
    pub fn ranking(&self, keep: Option<&[bool]>) -> Ranking {
        let oldest = self.next.wrapping_sub(self.values().len() as u32);
        let is_whole = keep.is_none() && self.gaps() == 0;
        if is_whole && self.repeats == 0 {
            return Ranking::of_ranks(untied_ranks(&self.arrivals, oldest), Vec::new());
        }
        let order: Vec<u32> =
            self.arrivals.iter().map(|arrival| arrival.wrapping_sub(oldest)).collect();
        let (mut ties, mut start) = (Vec::new(), 0);
        for run in self.sorted.chunk_by(|a, b| a == b).take_while(|_| self.repeats > 0) {
            let end = start + run.len() as u32;
            if run.len() > 1 {
                ties.push(start..end);
            }
            start = end;
        }
        if is_whole {
            return Ranking::from_sorted(Sorted { order, ties });
        }
        let is_kept =
            |(row, value): (usize, &f64)| !value.is_nan() && keep.is_none_or(|keep| keep[row]);
        Ranking::of_kept(
            &order,
            &ties,
            &self.values().iter().enumerate().map(is_kept).collect::<Vec<_>>(),
        )
    }
}
