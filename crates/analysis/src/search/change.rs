//! How the link of two columns changes with a third: by the slope of a line in each part of the rows.

use depmeter_measure::{Column, Frame};
use depmeter_regress::nuisance::{Strata, own_values};

/// A column of numbers with more values than this is cut into thirds.
const FEW_VALUES: usize = 4;

/// The commonest categories that are looked at.
const CATEGORIES: u32 = 16;

/// With fewer rows, the error of a slope is too uncertain to judge it by.
const LEAST_ROWS: f64 = 5.0;

/// A slope, or the difference of two, counts from this many standard errors.
const LEAST_Z: f64 = 1.65;

/// Where the link of two columns differs most from that in the other rows, and how.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LinkChange {
    /// How it differs.
    pub way: Way,
    /// Where it does.
    pub place: Place,
}

/// How one slope differs from another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Way {
    /// It is further from 0.
    Steeper,
    /// It is nearer to 0.
    Flatter,
    /// Both are clear, and their signs differ.
    Reversed,
}

/// Some rows, by the third column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// Its lowest third.
    Low,
    /// Its middle third.
    Middle,
    /// Its highest third.
    High,
    /// The rows that have the same value as this row of the frame.
    SameAs(usize),
}

impl LinkChange {
    /// For the slope of y on x, where these are the first two of three columns of a frame. There is none if y has
    /// more than two categories, or if it is not the slope that changes.
    pub fn find(frame: &Frame<'_>, columns: [usize; 3]) -> Option<Self> {
        let all = frame.complete(&columns).ok()?;
        let [x, y, third] = [0, 1, 2].map(|place| all.column(place));
        if has_many_categories(y) {
            return None;
        }
        let y = own_values(y);
        // A category stands at its usual level of y, so that the slope says how far the categories differ.
        let x = match has_many_categories(x) {
            true => Strata::new(x.weights(), [x.ranking()]).means_by_row(&y),
            false => own_values(x),
        };
        let is_cut = !third.is_categorical() && third.ranking().distinct() > FEW_VALUES;
        let parts = if is_cut {
            thirds(third)
        } else {
            Strata::new(third.weights(), [third.ranking()]).codes
        };

        let (mut best, mut highest) = (None, LEAST_Z);
        for part in 0..=parts.iter().copied().max()?.min(CATEGORIES) {
            let [inside, outside] =
                [true, false].map(|is_in| Slope::of(&x, &y, |row| (parts[row] == part) == is_in));
            let Some((inside, outside)) = inside.zip(outside) else { continue };
            let z =
                (inside.value - outside.value).abs() / (inside.variance + outside.variance).sqrt();
            // Of two parts, the smaller or the higher one is named.
            if z >= highest {
                (best, highest) = (Some((part, inside.beside(&outside))), z);
            }
        }
        let (part, way) = best?;
        if is_cut {
            return Some(Self {
                way,
                place: [Place::Low, Place::Middle, Place::High][part as usize],
            });
        }
        let is_complete = |row: &usize| columns.iter().all(|&own| frame.series()[own].has(*row));
        let row = (0..frame.rows())
            .filter(is_complete)
            .nth(parts.iter().position(|&own| own == part)?)?;
        Some(Self { way, place: Place::SameAs(row) })
    }
}

fn has_many_categories(column: &Column<'_>) -> bool {
    column.is_categorical() && column.ranking().distinct() > 2
}

fn thirds(column: &Column<'_>) -> Vec<u32> {
    column.ranking().copula().iter().map(|share| ((3.0 * share) as u32).min(2)).collect()
}

/// That of a least-squares line.
struct Slope {
    value: f64,
    variance: f64,
}

impl Slope {
    fn of(x: &[f32], y: &[f32], is_kept: impl Fn(usize) -> bool) -> Option<Self> {
        let rows = Vec::from_iter((0..x.len()).filter(|&row| is_kept(row)));
        let count = rows.len() as f64;
        let mean =
            |values: &[f32]| rows.iter().map(|&row| f64::from(values[row])).sum::<f64>() / count;
        let (x_mean, y_mean) = (mean(x), mean(y));
        let (mut xx, mut xy, mut yy) = (0.0, 0.0, 0.0);
        for &row in &rows {
            let (x, y) = (f64::from(x[row]) - x_mean, f64::from(y[row]) - y_mean);
            (xx, xy, yy) = (xx + x * x, xy + x * y, yy + y * y);
        }
        (count >= LEAST_ROWS && xx > 1e-9).then(|| Self {
            value: xy / xx,
            variance: (yy - xy * xy / xx).max(1e-12) / (count - 2.0) / xx,
        })
    }

    fn beside(&self, other: &Self) -> Way {
        let is_clear = |slope: &Self| slope.value.abs() >= LEAST_Z * slope.variance.sqrt();
        if self.value * other.value < 0.0 && is_clear(self) && is_clear(other) {
            Way::Reversed
        } else if self.value.abs() > other.value.abs() {
            Way::Steeper
        } else {
            Way::Flatter
        }
    }
}
