//! Samples of rows, drawn in one pass and in bounded memory.
//!
//! Each row belongs to a unit: its group, its stretch of time, or itself. A unit gets a random ticket,
//! and the units with the lowest tickets are kept, as far as they fit whole. This is bottom-k sampling
//! (Cohen and Kaplan, 2007).

use std::collections::HashSet;

use crate::Rows;

/// A sample of a series has about this many stretches.
const STRETCHES: usize = 16;

/// Groups are kept whole if the sample then holds this many.
const LEAST_GROUPS: usize = 30;

/// What is kept or left out whole.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unit {
    /// A single row.
    Row,
    /// Consecutive rows.
    Stretch,
    /// The rows that share a value of the column with this place.
    Group(usize),
}

/// The size and the seed of a sample.
#[derive(Clone, Copy, Debug)]
pub struct Sampler {
    /// The most rows.
    pub rows: usize,
    /// The seed of the choice.
    pub seed: u64,
}

/// SplitMix64's finaliser: each bit of the result depends on all of the input.
pub fn mixed(mut bits: u64) -> u64 {
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}

impl Sampler {
    /// The ticket of the row with this number, whose group is named by these bytes, if any.
    pub fn ticket(self, unit: Unit, row: u64, group: &[u8]) -> u64 {
        let start = mixed(self.seed.wrapping_add(0x9e37_79b9_7f4a_7c15));
        match unit {
            Unit::Group(_) if !group.is_empty() => {
                group.iter().fold(start, |ticket, &byte| mixed(ticket ^ u64::from(byte)))
            }
            Unit::Stretch => mixed(start ^ mixed(row / (self.rows / STRETCHES).max(1) as u64)),
            _ => mixed(start ^ mixed(row)),
        }
    }

    /// Which of the rows it keeps, in their order: single ones, whole groups, or stretches of a series.
    ///
    /// ```
    /// use depmeter_sample::Rows;
    /// use depmeter_sample::sampler::Sampler;
    ///
    /// let pairs = Rows::default().grouped(Vec::from_iter((0..1000).map(|row| row / 2)));
    /// let kept = Sampler { rows: 100, seed: 0 }.draw(1000, &pairs);
    /// assert!(kept.len() == 100 && kept.chunks(2).all(|pair| pair[0] + 1 == pair[1]));
    /// ```
    pub fn draw(self, rows: usize, structure: &Rows) -> Vec<u32> {
        let are_small = |codes: &&[u32]| {
            // The rows of a group often stand together.
            let runs = codes.chunk_by(u32::eq).map(|run| run[0]);
            HashSet::<u32>::from_iter(runs).len() * self.rows >= LEAST_GROUPS * rows
        };
        let groups = structure.units().filter(are_small);
        let unit = match groups {
            Some(_) => Unit::Group(0),
            None if structure.are_ordered() => Unit::Stretch,
            None => Unit::Row,
        };
        let serials = structure.serials.as_deref().filter(|_| unit == Unit::Row);
        let mut pool = Pool::new(self.rows);
        for row in 0..rows {
            let group = groups.map(|codes| codes[row].to_le_bytes()).unwrap_or_default();
            let serial = serials.map_or(row as u64, |serials| serials[row].into());
            pool.offer(Drawn {
                ticket: self.ticket(unit, serial, &group),
                row: row as u64,
                content: (),
            });
        }
        pool.finish().0.iter().map(|drawn| drawn.row as u32).collect()
    }

    /// For each row, whether [`draw`](Self::draw) keeps it.
    pub fn marks(self, rows: usize, structure: &Rows) -> Vec<bool> {
        let mut keep = vec![false; rows];
        for row in self.draw(rows, structure) {
            keep[row as usize] = true;
        }
        keep
    }
}

/// A row that may be kept.
pub struct Drawn<T> {
    /// That of its unit.
    pub ticket: u64,
    /// Its number.
    pub row: u64,
    /// Whatever must be kept with it.
    pub content: T,
}

/// The rows with the lowest tickets so far.
pub struct Pool<T> {
    drawn: Vec<Drawn<T>>,
    size: usize,
    /// A ticket from this one on is out: its unit did not fit, or would not.
    pub bar: u64,
}

impl<T> Pool<T> {
    /// With room for `size` rows.
    pub fn new(size: usize) -> Self {
        Self { drawn: Vec::new(), size, bar: u64::MAX }
    }

    /// Takes in one row.
    pub fn offer(&mut self, drawn: Drawn<T>) {
        if drawn.ticket < self.bar {
            self.drawn.push(drawn);
            if self.drawn.len() > self.size.saturating_add(self.size / 2) {
                self.trim();
            }
        }
    }

    fn trim(&mut self) {
        if self.drawn.len() > self.size {
            self.bar =
                self.drawn.select_nth_unstable_by_key(self.size, |drawn| drawn.ticket).1.ticket;
            self.drawn.retain(|drawn| drawn.ticket < self.bar);
        }
    }

    /// The rows in their order, and whether they are all that were offered.
    pub fn finish(mut self) -> (Vec<Drawn<T>>, bool) {
        self.trim();
        self.drawn.sort_unstable_by_key(|drawn| drawn.row);
        (self.drawn, self.bar == u64::MAX)
    }
}
