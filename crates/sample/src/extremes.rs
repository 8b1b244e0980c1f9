//! A column that keeps its ranks, and forgets how far out its extremes lie.

use crate::{Error, Series, Values};

/// The extremes follow each other at the mean of this many spacings further in.
const SPACINGS: usize = 5;

/// One of the outermost values.
struct Outer {
    number: f64,
    /// A row that has it, and the observations that do.
    row: usize,
    count: f64,
}

/// A value that goes to `offset` from the one in the row `anchor`.
struct Move {
    from: f64,
    anchor: usize,
    offset: f64,
}

impl Series<'_> {
    /// The same column, in which the values beyond the `rank`-th highest and lowest follow those at even steps. Every rank
    /// stays, and nothing that is computed from it can tell the values that were moved.
    ///
    /// ```
    /// let values = Vec::from_iter((1..20).chain([5000]).map(f64::from));
    /// let series = depmeter_sample::Series::floats("x", &values)?.without_extremes(5)?;
    /// assert_eq!(series.to_floats(), Vec::from_iter((1..=20).map(f64::from)));
    /// # Ok::<(), depmeter_sample::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Those of [`Series::new`].
    pub fn without_extremes(&self, rank: usize) -> Result<Self, Error> {
        if self.is_categorical() || !self.labels().is_empty() {
            return Ok(self.clone());
        }
        let moves = self.moves(rank);
        if moves.is_empty() {
            return Ok(self.clone());
        }
        let move_of = |row: usize| moves.iter().find(|own| Some(own.from) == self.number(row));
        let mut values = self.values();
        for (row, &Move { anchor, offset, .. }) in
            (0..self.rows()).filter_map(|row| Some((row, move_of(row)?)))
        {
            match &mut values {
                Values::Floats(all) => all[row] = (all[anchor] + offset).clamp(f64::MIN, f64::MAX),
                Values::Integers(all) | Values::Times(all) => {
                    all[row] = all[anchor].map(|own| own.saturating_add(offset.round() as i64));
                }
                Values::Categories { .. } => {}
            }
        }
        let moved = Series::new(self.name(), values)?.counted_from(self.column().origin);
        Ok(self.marked_alike(moved).weighted(self.column().weights()))
    }

    /// There are none in a column so short that its two ends overlap.
    fn moves(&self, rank: usize) -> Vec<Move> {
        let signs = [-1.0, 1.0];
        let ends = signs.map(|sign| self.outermost(sign, rank + SPACINGS));
        let anchor = |end: &[Outer]| {
            let mut count = 0.0;
            end.iter().position(|outer| {
                count += outer.count;
                count >= rank as f64
            })
        };
        let [Some(low), Some(high)] = ends.each_ref().map(|end| anchor(end)) else {
            return Vec::new();
        };
        let kept = ends[0][low].number..=ends[1][high].number;

        let mut moves = Vec::new();
        for ((end, anchor), sign) in
            ends.iter().zip([low, high]).zip(signs).filter(|_| !kept.is_empty())
        {
            let inner = end[anchor..].iter().take_while(|outer| kept.contains(&outer.number));
            let step = match inner.take(SPACINGS + 1).enumerate().last() {
                Some((spacings @ 1.., last)) => {
                    (end[anchor].number - last.number).abs() / spacings as f64
                }
                _ => end[anchor].number.abs().max(1.0),
            };
            for (place, outer) in end[..anchor].iter().enumerate() {
                let offset = sign * step * (anchor - place) as f64;
                moves.push(Move { from: outer.number, anchor: end[anchor].row, offset });
            }
        }
        moves
    }

    /// At most `most` distinct finite values, from the highest down if the sign is positive, or else from the lowest up.
    fn outermost(&self, sign: f64, most: usize) -> Vec<Outer> {
        let weights = self.column().weights();
        let mut all: Vec<Outer> = Vec::new();
        for row in 0..self.rows() {
            let Some(number) = self.number(row).filter(|number| number.is_finite()) else {
                continue;
            };
            if all.get(most - 1).is_some_and(|last| sign * number < sign * last.number) {
                continue;
            }
            let place = all.partition_point(|outer| sign * outer.number > sign * number);
            if all.get(place).is_none_or(|outer| outer.number != number) {
                all.insert(place, Outer { number, row, count: 0.0 });
                all.truncate(most);
            }
            all[place].count += weights.observations(row);
        }
        all
    }
}

#[test]
fn the_ranks_stay_and_a_further_extreme_changes_nothing() {
    for rows in [10, 12, 30, 500] {
        let value = |row: i64| Some((row * row * 7919 + row) % 1009).filter(|_| row % 11 != 10);
        let ranks = |series: &Series<'_>| {
            series.complete().unwrap().column(0).ranking().doubled_ranks().to_vec()
        };
        let [near, far] = [2000, 9_000_000].map(|top| {
            let series = Series::integers("x", (0..rows).map(value).chain([Some(top)])).unwrap();
            let moved = series.without_extremes(5).unwrap();
            assert_eq!(ranks(&moved), ranks(&series));
            moved.values()
        });
        assert_eq!(near, far);
    }
}
