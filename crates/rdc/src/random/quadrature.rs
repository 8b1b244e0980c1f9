//! The distribution of a tied column's ranks, in a bounded number of points.

use std::ops::Range;

use depmeter_copula::Ranking;

/// Neighbouring values are merged while they hold at most 1/2048 of the rows and of the distinct
/// values. The error of a two-point rule falls with the fourth power of that share.
const PANELS: usize = 2048;

/// Points t = 2·rank/n − 1 and weights that sum to 1.
#[derive(Default)]
pub(super) struct Quadrature {
    pub(super) nodes: Vec<f64>,
    pub(super) weights: Vec<f64>,
}

impl Quadrature {
    pub(super) fn new(ranking: &Ranking) -> Self {
        let rows = ranking.len() as u32;
        let max_rows = (ranking.len() / PANELS).max(1) as u32;
        let max_values = (ranking.distinct() / PANELS).max(1) as u32;
        let mut rule = Self::default();
        let mut start = 0;
        let mut ties = ranking.ties().iter().peekable();
        while start < rows {
            let mut end = start + max_values;
            let mut panel = Panel { start, ..Panel::default() };
            let fits = |tie: &Range<u32>| tie.start == start || tie.end - start <= max_rows;
            while let Some(tie) = ties.next_if(|tie| tie.start < end && fits(tie)) {
                end = (end + tie.len() as u32 - 1).min(start + max_rows).max(tie.end);
                panel.merge(tie);
            }
            start = end.min(ties.peek().map_or(rows, |tie| tie.start));
            rule.add(&panel, start, f64::from(rows));
        }
        rule
    }

    /// Adds the Gauss rule of a panel: at most two points, with its first four moments.
    fn add(&mut self, panel: &Panel, end: u32, rows: f64) {
        let size = f64::from(end - panel.start);
        let mean = f64::from(panel.start + end + 1);
        let mut push = |offset: f64, share: f64| {
            self.nodes.push((mean + offset) / rows - 1.0);
            self.weights.push(share * size / rows);
        };
        if end - panel.start == panel.repeats + 1 {
            return push(0.0, 1.0);
        }
        let squares = spread(size) - panel.lost_squares;
        // The cubes are those lost about the panel's start, moved to its middle.
        let cubes = 3.0 * size * panel.lost_squares - panel.lost_cubes;
        let lean = cubes / (2.0 * squares);
        let reach = (lean * lean + squares / size).sqrt();
        let tilt = lean / (2.0 * reach);
        push(lean - reach, 0.5 + tilt);
        push(lean + reach, 0.5 - tilt);
    }
}

/// Neighbouring values from the position `start`, as they differ from untied ones.
#[derive(Default)]
struct Panel {
    start: u32,
    /// The rows that repeat a value.
    repeats: u32,
    /// What the ties take from the sums of the squares and the cubes of the doubled ranks.
    lost_squares: f64,
    lost_cubes: f64,
}

impl Panel {
    fn merge(&mut self, tie: &Range<u32>) {
        let lost = spread(tie.len() as f64);
        self.repeats += tie.len() as u32 - 1;
        self.lost_squares += lost;
        self.lost_cubes += 3.0 * f64::from(tie.start + tie.end - 2 * self.start) * lost;
    }
}

/// Σ (x − x̄)² over the doubled ranks of this number of untied rows.
fn spread(rows: f64) -> f64 {
    rows * (rows * rows - 1.0) * (1.0 / 3.0)
}

#[test]
fn the_rule_has_the_moments_of_the_ranks() {
    let columns: [fn(u32) -> u32; 4] = [
        |row| row / 3 + row / 7,
        |row| row.max(90_000),
        u32::isqrt,
        |row| row.min(row / 99 * 99 + 60),
    ];
    for (rows, column) in
        [50, 100_000].into_iter().flat_map(|rows| columns.map(|column| (rows, column)))
    {
        let ranking = Ranking::new(&(0..rows).map(column).collect::<Vec<_>>()).unwrap();
        let (rule, copula) = (Quadrature::new(&ranking), ranking.copula());
        assert!(rule.nodes.len() <= 8 * PANELS);
        for power in 0..8 {
            let plain: f64 = copula.iter().map(|u| (2.0 * u - 1.0).powi(power)).sum();
            let points = rule.nodes.iter().zip(&rule.weights);
            let fast: f64 = points.map(|(node, weight)| weight * node.powi(power)).sum();
            assert!((fast - plain / f64::from(rows)).abs() < 1e-11, "{rows} rows, power {power}");
        }
    }
}
