//! The values of a column as its arrays come in. The parts of a folder may differ in their types.

use depmeter_sample::{Column as Values, Series, TimeKind, TimeScale};

use crate::Error;
use crate::typing::cells::{Cells, Quick};

pub(super) const SECOND: i64 = 1_000_000_000;

/// What whole numbers count.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Counting {
    Signed,
    /// They are lowered by 2⁶³, so that the largest keep their order.
    Unsigned,
    Time {
        /// In nanoseconds.
        tick: i64,
        kind: TimeKind,
        is_utc: bool,
    },
}

pub(super) enum Store {
    /// Nothing but this number of gaps.
    Gaps(usize),
    Floats(Vec<f64>),
    Wholes(Wholes),
    Text(Box<Cells>),
    Failed(Error),
}

pub(super) struct Wholes {
    pub(super) values: Vec<i64>,
    pub(super) present: Vec<bool>,
    pub(super) counting: Counting,
}

impl Store {
    /// The rows of both, unless their kinds do not go together.
    pub(super) fn joined(self, more: Self) -> Option<Self> {
        Some(match (self, more) {
            (failed @ Self::Failed(_), _) => failed,
            (Self::Gaps(0), more) => more,
            (Self::Gaps(own), Self::Gaps(more)) => Self::Gaps(own + more),
            (Self::Gaps(rows), more) => more.gaps_alike(rows).joined(more)?,
            (own, Self::Gaps(rows)) => {
                let gaps = own.gaps_alike(rows);
                own.joined(gaps)?
            }
            (Self::Text(mut own), Self::Text(more)) => {
                own.append(*more);
                Self::Text(own)
            }
            (Self::Wholes(mut own), Self::Wholes(mut more)) if own.is_alike(&more) => {
                own.match_ticks(&mut more);
                own.values.append(&mut more.values);
                own.present.append(&mut more.present);
                Self::Wholes(own)
            }
            (own, more) => {
                let mut floats = own.into_floats()?;
                floats.append(&mut more.into_floats()?);
                Self::Floats(floats)
            }
        })
    }

    fn gaps_alike(&self, rows: usize) -> Self {
        match self {
            Self::Wholes(Wholes { counting, .. }) => {
                let zero = if *counting == Counting::Unsigned { i64::MIN } else { 0 };
                let (values, present) = (vec![zero; rows], vec![false; rows]);
                Self::Wholes(Wholes { values, present, counting: *counting })
            }
            Self::Text(_) => {
                let mut cells = Cells::new(Quick::Nothing);
                (0..rows).for_each(|_| cells.push(""));
                Self::Text(cells.into())
            }
            _ => Self::Floats(vec![f64::NAN; rows]),
        }
    }

    pub(super) fn into_floats(self) -> Option<Vec<f64>> {
        let wholes = match self {
            Self::Floats(floats) => return Some(floats),
            Self::Wholes(wholes) => wholes,
            _ => return None,
        };
        let float: fn(i64) -> f64 = match wholes.counting {
            Counting::Signed => |whole| whole as f64,
            Counting::Unsigned => |whole| (whole ^ i64::MIN).cast_unsigned() as f64,
            _ => return None,
        };
        let rows = wholes.values.into_iter().zip(wholes.present);
        Some(rows.map(|(whole, has)| if has { float(whole) } else { f64::NAN }).collect())
    }
}

impl Wholes {
    fn is_alike(&self, other: &Self) -> bool {
        match (self.counting, other.counting) {
            (Counting::Time { kind, .. }, Counting::Time { kind: other, .. }) => kind == other,
            (own, other) => own == other,
        }
    }

    fn tick(&self) -> Option<i64> {
        match self.counting {
            Counting::Time { tick, .. } => Some(tick),
            _ => None,
        }
    }

    /// The finest of nanoseconds, microseconds and so on in which all times fit.
    fn finest_tick(&self, own: i64) -> i64 {
        let largest = self.values.iter().map(|ticks| ticks.unsigned_abs()).max().unwrap_or(0);
        let fits =
            |&tick: &i64| i64::try_from(i128::from(largest) * i128::from(own / tick)).is_ok();
        [1, 1000, 1_000_000, SECOND].into_iter().find(fits).unwrap_or(own)
    }

    fn count_in(&mut self, tick: i64) {
        let Counting::Time { tick: own, .. } = &mut self.counting else { return };
        if *own > tick {
            self.values.iter_mut().for_each(|ticks| *ticks *= *own / tick);
        } else if *own < tick {
            self.values.iter_mut().for_each(|ticks| *ticks /= tick / *own);
        }
        *own = tick;
    }

    /// Gives two runs of times the finer of their units, if that can hold both.
    fn match_ticks(&mut self, other: &mut Self) {
        let (Some(own), Some(others)) = (self.tick(), other.tick()) else { return };
        let tick = match own.cmp(&others) {
            std::cmp::Ordering::Equal => return,
            std::cmp::Ordering::Less => own.max(other.finest_tick(others)),
            std::cmp::Ordering::Greater => others.max(self.finest_tick(own)),
        };
        self.count_in(tick);
        other.count_in(tick);
    }

    pub(super) fn finish(mut self, name: &str) -> Result<Series<'static>, depmeter_sample::Error> {
        match self.counting {
            Counting::Unsigned if self.values.iter().all(|&whole| whole < 0) => {
                self.values.iter_mut().for_each(|whole| *whole ^= i64::MIN);
            }
            Counting::Time { tick, .. } => self.count_in(self.finest_tick(tick)),
            _ => {}
        }
        let series = Series::with_gaps(Values::integers(name, self.values)?, &self.present)?;
        Ok(if let Counting::Time { tick, kind, is_utc } = self.counting {
            series.into_times_in(TimeScale { seconds: tick as f64 * 1e-9, kind, is_utc })
        } else {
            series
        })
    }
}
