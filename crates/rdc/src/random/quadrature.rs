//! The distribution of a tied column's ranks, in a bounded number of points.

use depmeter_copula::Ranking;

/// Neighbouring values are merged while they hold at most 1/4096 of the rows and of the distinct
/// values. The error of a two-point rule falls with the fourth power of that share.
const PANELS: usize = 4096;

/// Points t = 2·rank/n − 1 and weights that sum to 1.
#[derive(Default)]
pub(super) struct Quadrature {
    pub(super) nodes: Vec<f64>,
    pub(super) weights: Vec<f64>,
}

impl Quadrature {
    pub(super) fn new(ranking: &Ranking) -> Self {
        let rows = ranking.len() as f64;
        let (max_rows, max_values) = (ranking.len() / PANELS, ranking.distinct() / PANELS);
        let mut rule = Self::default();
        let mut panel = Panel::default();
        for group in ranking.groups() {
            if panel.values > 0
                && (panel.values >= max_values || group.end - panel.start > max_rows)
            {
                rule.add(&panel, rows);
                panel = Panel { start: group.start, ..Panel::default() };
            }
            panel.add((group.start + group.end + 1 - 2 * panel.start) as u32, group.len() as u32);
        }
        rule.add(&panel, rows);
        rule
    }

    /// Adds the Gauss rule of a panel: at most two points, with its first four moments.
    fn add(&mut self, panel: &Panel, rows: f64) {
        let [size, first, second, third] = panel.sums;
        let mean = first / size;
        let mut push = |offset: f64, share: f64| {
            self.nodes.push((2.0 * panel.start as f64 + mean + offset) / rows - 1.0);
            self.weights.push(share * size / rows);
        };
        if panel.values == 1 {
            return push(0.0, 1.0);
        }
        let variance = second / size - mean * mean;
        let lean = (third / size - mean * (3.0 * variance + mean * mean)) / (2.0 * variance);
        let reach = (lean * lean + variance).sqrt();
        push(lean - reach, (reach + lean) / (2.0 * reach));
        push(lean + reach, (reach - lean) / (2.0 * reach));
    }
}

/// Neighbouring distinct values, from the position `start`.
#[derive(Default)]
struct Panel {
    start: usize,
    values: usize,
    /// Σ xʲ over the rows for j = 0..3, where x is the doubled rank counted from `start`.
    sums: [f64; 4],
}

impl Panel {
    fn add(&mut self, doubled_rank: u32, rows: u32) {
        let mut term = f64::from(rows);
        for sum in &mut self.sums {
            *sum += term;
            term *= f64::from(doubled_rank);
        }
        self.values += 1;
    }
}
