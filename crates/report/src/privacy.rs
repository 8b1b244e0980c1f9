//! What a picture may tell of a single row.

/// No bin, category or group has fewer rows. That is the usual threshold of statistical offices.
const LEAST_ROWS: f64 = 5.0;

/// Counts are rounded to a multiple of this, as Statistics New Zealand's are. One row then looks like none, two to four
/// look alike, and no subtraction gives either back.
const BASE: f64 = 3.0;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Privacy {
    /// Columns are clamped and binned, and their counts rounded.
    Counts,
    /// Single rows may show.
    Rows,
}

impl Privacy {
    /// The fewest rows of a bin, a category or a group.
    pub(crate) fn least(self) -> f64 {
        if self == Self::Counts { LEAST_ROWS } else { 1.0 }
    }

    /// A count, as it may be shown.
    pub(crate) fn rounded(self, rows: f64) -> f64 {
        if self == Self::Counts { BASE * (rows / BASE).round() } else { rows }
    }

    /// The count of the first `rows` among a `total` that stand in some order. It steps up at the middle one of about
    /// each three, and so never at the lowest row or at the highest.
    pub(crate) fn running(self, rows: f64, total: f64) -> f64 {
        self.rounded(rows * self.rounded(total) / total)
    }
}

#[test]
fn a_running_count_ignores_both_extremes() {
    for total in (5..200).map(f64::from) {
        let running = |rows: f64| Privacy::Counts.running(rows, total);
        assert_eq!([running(1.0), running(total - 1.0)], [0.0, running(total)]);
        assert!((running(total) - total).abs() <= 1.0);
    }
}
