//! Rows that share a time stamp. They have no order, so the series is that of their means.

use crate::{Column, Series, Structure};

/// The time stamps of a series or a panel in which some stamps have several rows.
///
/// ```
/// use depmeter_sample::{Stamps, Structure};
///
/// let stamps = Stamps::of(&Structure::at_ticks(&[0, 1, 1, 2])).unwrap();
/// assert_eq!(stamps.means(&[5.0, 1.0, 2.0, 7.0]), [5.0, 1.5, 7.0]);
/// assert_eq!(*stamps.structure(), Structure::Ordered);
/// ```
#[derive(Clone, Debug)]
pub struct Stamps {
    codes: Vec<u32>,
    count: usize,
    structure: Structure,
}

impl Stamps {
    /// `None` unless some rows share their time, and in a panel their unit.
    pub fn of(structure: &Structure) -> Option<Self> {
        let (times, units) = (structure.times()?, structure.codes());
        let is_first = |row: usize| {
            row == 0
                || times[row] != times[row - 1]
                || units.is_some_and(|units| units[row] != units[row - 1])
        };
        if (0..times.len()).all(is_first) {
            return None;
        }
        let (mut codes, mut firsts) = (Vec::with_capacity(times.len()), Vec::new());
        for row in 0..times.len() {
            if is_first(row) {
                firsts.push(row as u32);
            }
            codes.push(firsts.len() as u32 - 1);
        }
        Some(Self { codes, count: firsts.len(), structure: structure.gathered(&firsts) })
    }

    /// The stamp of each row, counted from 0.
    pub fn codes(&self) -> &[u32] {
        &self.codes
    }

    /// The number of stamps.
    pub fn count(&self) -> usize {
        self.count
    }

    /// How the stamps relate to each other.
    pub fn structure(&self) -> &Structure {
        &self.structure
    }

    /// The mean at each stamp of a value for each row.
    ///
    /// # Panics
    ///
    /// If there are fewer values than rows.
    pub fn means(&self, values: &[f64]) -> Vec<f64> {
        self.means_in_order(values, 0..self.codes.len())
    }

    /// A running mean of equal values is exactly that value, so ties between stamps survive.
    fn means_in_order(&self, values: &[f64], rows: impl Iterator<Item = usize>) -> Vec<f64> {
        let (mut means, mut sizes) = (vec![0.0; self.count], vec![0.0; self.count]);
        for row in rows {
            let stamp = self.codes[row] as usize;
            sizes[stamp] += 1.0;
            means[stamp] += (values[row] - means[stamp]) / sizes[stamp];
        }
        means
    }

    /// A column with one row for each stamp, on a scale of its own: the mean of its numbers, or the
    /// middle one of its categories.
    ///
    /// # Panics
    ///
    /// If the column has another number of rows.
    pub fn column(&self, column: &Column<'_>) -> Column<'static> {
        let ranking = column.ranking();
        let collapsed = if column.is_categorical() && ranking.distinct() > 2 {
            let mut ranks = ranking.doubled_ranks().to_vec();
            let (mut rest, mut middles) = (&mut ranks[..], Vec::new());
            for stamp in self.codes.chunk_by(u32::eq) {
                let own = rest.split_off_mut(..stamp.len()).expect("a row for each code");
                middles.push(*own.select_nth_unstable(stamp.len() / 2).1);
            }
            Column::categories(column.name(), middles)
        } else {
            // Infinite values have only ranks.
            let values = column.scaled().map_or_else(|_| ranking.ranks(), |own| own.values.clone());
            let rows = ranking.order().iter().map(|&row| row as usize);
            Column::floats(column.name(), self.means_in_order(&values, rows))
        };
        collapsed.expect("there is a stamp, and a mean of finite values is a number")
    }

    /// As [`column`](Self::column). A stamp without a value is a gap.
    ///
    /// # Panics
    ///
    /// If the series has another number of rows.
    pub fn series(&self, series: &Series<'_>) -> Series<'static> {
        let present: Vec<bool> = (0..series.rows()).map(|row| series.has(row)).collect();
        // For each stamp, its place among those that have a value.
        let (mut places, mut has_value) = (vec![0; self.count], vec![false; self.count]);
        let (mut codes, mut count) = (Vec::new(), 0);
        for stamp in crate::column::kept(&self.codes, &present).chunk_by(u32::eq) {
            (places[stamp[0] as usize], has_value[stamp[0] as usize]) = (count as u32, true);
            codes.extend(std::iter::repeat_n(count as u32, stamp.len()));
            count += 1;
        }
        let filled = Self { codes, count, structure: Structure::Ordered };
        let column = match series.column().filtered(&present) {
            Ok(complete) => filled.column(&complete).gathered(&places, false),
            Err(_) => series.column().gathered(&places, false),
        };
        Series::with_gaps(column, &has_value).expect("both have a row for each stamp")
    }
}
