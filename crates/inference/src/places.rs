//! The pairs of rows on a map, in bands of distance.
//!
//! The rows are halved again and again, as in a k-d tree. Two cells that are small beside their distance stand for
//! all pairs of their rows, so a few links a row cover every pair (Callahan and Kosaraju, 1995).

use std::ops::Range;

use depmeter_regress::lanes::{Lanes, plus, sum};

/// Each band reaches √2 times as far as the one before, and the last across the whole map.
pub(crate) const BANDS: usize = 32;

/// A longer table has several rows in each of its smallest cells.
const MAX_LEAVES: usize = 16_384;

type Point = [f64; 3];

pub(crate) struct Map {
    /// The rows, with those of each cell together.
    order: Vec<u32>,
    /// Each stands after its halves, and the whole map last.
    cells: Vec<Cell>,
    links: Vec<Link>,
}

struct Cell {
    positions: Range<usize>,
    halves: Option<[usize; 2]>,
    centre: Point,
    radius: f64,
}

/// All pairs of a row in one cell and a row in another.
struct Link {
    cells: [u32; 2],
    band: u8,
}

impl Map {
    pub(crate) fn new(places: &[Point]) -> Self {
        let order = (0..places.len() as u32).collect();
        let mut map = Self { order, cells: Vec::new(), links: Vec::new() };
        map.split(places, 0..places.len());
        for cell in 0..map.cells.len() {
            if let Some(halves) = map.cells[cell].halves {
                map.link(halves);
            }
        }
        map
    }

    /// Adds the cell of these positions, and returns its number.
    fn split(&mut self, places: &[Point], positions: Range<usize>) -> usize {
        let rows = &mut self.order[positions.clone()];
        let (mut low, mut high) = ([f64::MAX; 3], [f64::MIN; 3]);
        for place in rows.iter().map(|&row| places[row as usize]) {
            low = std::array::from_fn(|axis| low[axis].min(place[axis]));
            high = std::array::from_fn(|axis| high[axis].max(place[axis]));
        }
        let width = |axis: &usize| high[*axis] - low[*axis];
        let axis = (0..3).max_by(|a, b| width(a).total_cmp(&width(b))).unwrap_or(0);
        let mut halves = None;
        if width(&axis) > 0.0 && rows.len() * MAX_LEAVES > places.len() {
            let along = |row: &u32| places[*row as usize][axis];
            rows.sort_by(|a, b| along(a).total_cmp(&along(b)));
            // No cut parts equal coordinates, so the order of the rows leaves no trace.
            let median = along(&rows[rows.len() / 2]);
            let below = rows.partition_point(|row| along(row) < median || along(row) == low[axis]);
            let cut = positions.start + below;
            let first = self.split(places, positions.start..cut);
            halves = Some([first, self.split(places, cut..positions.end)]);
        }
        let centre = std::array::from_fn(|axis| low[axis] / 2.0 + high[axis] / 2.0);
        self.cells.push(Cell { positions, halves, centre, radius: distance(centre, high) });
        self.cells.len() - 1
    }

    fn link(&mut self, mut pair: [usize; 2]) {
        pair.sort_by(|&a, &b| self.cells[b].radius.total_cmp(&self.cells[a].radius));
        let [larger, smaller] = pair.map(|cell| &self.cells[cell]);
        let apart = distance(larger.centre, smaller.centre);
        match larger.halves.filter(|_| apart < 1.5 * (larger.radius + smaller.radius)) {
            Some(halves) => halves.into_iter().for_each(|half| self.link([half, pair[1]])),
            None => {
                let across = 2.0 * self.cells[self.cells.len() - 1].radius;
                let band = (BANDS as f64 + 2.0 * (apart / across).log2()).min(BANDS as f64 - 1.0);
                self.links.push(Link { cells: pair.map(|cell| cell as u32), band: band as u8 });
            }
        }
    }

    /// The sums of products over all ordered pairs of rows in each band. In the first, each row also meets itself.
    pub(crate) fn banded_sums(&self, rows: &[Lanes]) -> Vec<Lanes> {
        let (mut totals, mut bands) = (Vec::<Lanes>::new(), vec![Lanes::default(); BANDS]);
        for cell in &self.cells {
            totals.push(match cell.halves {
                Some([first, second]) => plus(totals[first], &totals[second]),
                None => {
                    let own =
                        sum(&depmeter_copula::gather(rows, &self.order[cell.positions.clone()]));
                    bands[0] = plus(bands[0], &own.map(|sum| sum * sum));
                    own
                }
            });
        }
        for link in &self.links {
            let [first, second] = link.cells.map(|cell| &totals[cell as usize]);
            let sums = &mut bands[usize::from(link.band)];
            *sums = std::array::from_fn(|lane| sums[lane] + 2.0 * first[lane] * second[lane]);
        }
        bands
    }

    /// A code for each row, of the largest cells that have at most `size` rows or cannot be halved.
    pub(crate) fn partition(&self, size: usize) -> Vec<u32> {
        let (mut codes, mut count) = (vec![0; self.order.len()], 0);
        let mut waiting = vec![self.cells.len() - 1];
        while let Some(cell) = waiting.pop().map(|cell| &self.cells[cell]) {
            if let Some(halves) = cell.halves.filter(|_| cell.positions.len() > size) {
                waiting.extend(halves);
                continue;
            }
            self.order[cell.positions.clone()].iter().for_each(|&row| codes[row as usize] = count);
            count += 1;
        }
        codes
    }
}

fn distance(from: Point, to: Point) -> f64 {
    (0..3).map(|axis| (from[axis] - to[axis]).powi(2)).sum::<f64>().sqrt()
}

#[test]
fn the_bands_hold_every_pair_once_at_about_its_distance() {
    let wave = |row: u32, pace: f64| (pace * f64::from(row * row)).sin();
    // A hundred places have two rows.
    let places =
        Vec::from_iter((0..400).map(|row| [wave(row % 300, 1.0), wave(row % 300, 2.3), 0.0]));
    let bands = Map::new(&places).banded_sums(&[[1.0; 8]; 400]);
    assert_eq!(sum(&bands)[0], 400.0 * 400.0);
    // The map is 2√2 across, so the last six bands begin at an eighth of that.
    let pairs = places.iter().flat_map(|&from| places.iter().map(move |&to| distance(from, to)));
    let near = pairs.filter(|&apart| apart < 8_f64.sqrt() / 8.0).count() as f32;
    assert!((sum(&bands[..BANDS - 6])[0] / near - 1.0).abs() < 0.1);
}
