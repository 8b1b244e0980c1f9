//! What the order of a file shows, where no column gives the time.

use depmeter_copula::gather;
use depmeter_measure::{Series, Weights};
use depmeter_regress::lanes::{FeatureRows, LANES};
use depmeter_regress::nuisance::Strata;
use depmeter_regress::vectors::dot;

use super::course::{Course, windows};
use super::evidence::scores;
use super::key::Key;
use super::likeness::centred_ranks;
use super::{Columns, by_name, each};

/// A longer table is looked at through windows of this many consecutive rows.
const WINDOW_ROWS: usize = 256;

/// The order counts if the two smoothest paths have this growth on average. Tables that are arranged by kind or by
/// place seldom pass 2.2, and a random walk has 3.5.
const UNMISTAKABLE: f64 = 2.5;

/// This many of the columns that a file is sorted by are tried as the cause of its order.
const MAX_KEYS: usize = 4;

/// Each explains what its features do, or if its values have this many rows, what their means do.
const CLASS_ROWS: usize = 4;

/// They explain a column if they leave less than this share of its variance.
const LITTLE: f64 = 0.01;

/// In what they leave of a path, neighbours still have this correlation. Any other column needs only `ALIKE`.
const SMOOTH: f64 = 0.5;
const ALIKE: f64 = 0.3;

/// What the order of a file shows, where no column gives the time.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct FileOrder {
    /// The columns that move smoothly from row to row, if there are two. The rows are then a series.
    pub paths: Vec<usize>,
    /// The columns whose neighbouring rows are alike. They may be noisy series, which only the user can tell.
    pub alike: Vec<usize>,
}

impl FileOrder {
    /// That of the rows of each unit, without any copies. Neighbours are alike from the z `clear`.
    pub(super) fn new(
        columns: &Columns<'_>,
        units: Option<&Key>,
        copies: Option<&Key>,
        clear: f64,
    ) -> Self {
        let all_rows = columns.iter().flatten().next().map_or(0, |series| series.rows());
        let mut order = copies.map(Key::first_rows);
        order.iter_mut().for_each(|distinct| distinct.sort_unstable());
        if let Some(units) = units {
            order = Some(units.sorted(&order.unwrap_or_else(|| (0..all_rows as u32).collect())));
        }
        let places = windows(order.as_ref().map_or(all_rows, Vec::len), WINDOW_ROWS);
        let rows = order.map(|order| gather(&order, &places)).unwrap_or(places);
        let is_whole = rows.len() == all_rows && rows.is_sorted();
        let seen =
            |series: &'_ Series<'_>| if is_whole { None } else { Some(series.gathered(&rows)) };
        let courses =
            each(columns, |series| Course::of(seen(series).as_ref().unwrap_or(series), clear));
        let is_alike =
            |column: &usize| matches!(courses[*column], Some(Course::Alike | Course::Path { .. }));
        let mut found = Self::default();
        if (0..courses.len()).filter(is_alike).count() < 2 {
            return found;
        }

        let mut keys = by_name(columns);
        keys.retain(|&(column, key)| {
            courses[column] == Some(Course::Sorted) && 2 * key.count() > key.rows()
        });
        keys.sort_by_key(|(_, key)| std::cmp::Reverse(key.distinct()));
        let keys = Vec::from_iter(keys.into_iter().take(MAX_KEYS).map(|(_, key)| key));
        let having = |rows: &[u32], all: &[&Series<'_>]| {
            Vec::from_iter(
                rows.iter()
                    .copied()
                    .filter(|&row| all.iter().all(|series| series.has(row as usize))),
            )
        };
        let mut growths = Vec::new();
        let shared = Causes::new(&keys, units, having(&rows, &keys));
        for column in (0..courses.len()).filter(is_alike) {
            let Some(series) = columns[column] else { continue };
            let own = series
                .has_gaps()
                .then(|| Causes::new(&keys, units, having(&shared.rows, &[series])));
            let memory = own.as_ref().unwrap_or(&shared).memory_left(series);
            found.alike.extend((memory > ALIKE).then_some(column));
            if let Some(Course::Path { growth }) = courses[column].filter(|_| memory > SMOOTH) {
                found.paths.push(column);
                growths.push(growth);
            }
        }
        growths.sort_by(f64::total_cmp);
        if !matches!(growths[..], [.., second, most] if second + most >= 2.0 * UNMISTAKABLE) {
            found.paths.clear();
        }
        found
    }
}

/// What may explain why neighbours are alike: the columns that the file is sorted by, and the units.
struct Causes {
    /// Those in which all of them have a value.
    rows: Vec<u32>,
    classes: Strata,
    /// The orthonormal features of each finer column, within the classes.
    features: Vec<FeatureRows>,
}

impl Causes {
    fn new(keys: &[&Series<'_>], units: Option<&Key>, rows: Vec<u32>) -> Self {
        let (count, weights) = (rows.len(), Weights::equal(rows.len()));
        if count == 0 {
            return Self { rows, classes: Strata::new(&weights, None), features: Vec::new() };
        }
        let keys = keys.iter().map(|key| key.gathered(&rows));
        let (coarse, fine): (Vec<_>, Vec<_>) =
            keys.partition(|key| CLASS_ROWS * key.distinct() <= count);
        let units = units.map_or(vec![0; count], |units| gather(&units.codes, &rows));
        let classes =
            coarse.iter().fold(Key::of_codes(&units), |all, key| all.crossed(&Key::new(key)));
        let mut causes = Self { rows, classes: classes.strata(), features: Vec::new() };
        for key in fine {
            let features = FeatureRows::of_vectors(&scores(key.column(), LANES), count);
            causes.features.push(causes.left(features).orthonormal(&weights));
        }
        causes
    }

    fn left(&self, mut values: FeatureRows) -> FeatureRows {
        values.remove_means(&self.classes);
        self.features.iter().for_each(|terms| values.remove_terms(terms));
        values
    }

    /// The correlation between neighbours in what is left of a column's ranks.
    fn memory_left(&self, series: &Series<'_>) -> f64 {
        if self.rows.is_empty() {
            return 0.0;
        }
        let ranks = centred_ranks(&series.gathered(&self.rows));
        let left = self.left(FeatureRows::of_vectors(&[&ranks], ranks.len())).lane(0);
        let squares = dot(&left, &left);
        if squares <= LITTLE * dot(&ranks, &ranks) {
            return 0.0;
        }
        dot(&left[1..], &left[..left.len() - 1]) / squares
    }
}
