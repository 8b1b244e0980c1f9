//! The values of a column as its arrays come in. The parts of a folder may differ in their types.

use depmeter_sample::{Column as Values, Series, TimeKind, TimeScale};

use crate::Error;
use crate::periods::SECOND;
use crate::typing::cells::{Cells, Quick};

/// What whole numbers count.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Counting {
    Things,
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
    /// Whole numbers of which some do not fit into 64 bits.
    Wide(Vec<Option<i128>>),
    Text(Box<Cells>),
    Failed(Error),
}

pub(super) struct Wholes {
    pub(super) values: Vec<i64>,
    pub(super) present: Vec<bool>,
    pub(super) counting: Counting,
}

impl Store {
    /// Whole numbers, in as few bits as hold them.
    pub(super) fn of_wide(values: Vec<Option<i128>>) -> Self {
        let narrow = values.iter().map(|whole| i64::try_from(whole.unwrap_or(0)));
        let Ok(narrow) = narrow.collect() else { return Self::Wide(values) };
        let present = values.iter().map(Option::is_some).collect();
        Self::Wholes(Wholes { values: narrow, present, counting: Counting::Things })
    }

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
            (own @ (Self::Wholes(_) | Self::Wide(_)), more @ (Self::Wholes(_) | Self::Wide(_))) => {
                let mut wide = own.into_wide()?;
                wide.append(&mut more.into_wide()?);
                Self::Wide(wide)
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
                let (values, present) = (vec![0; rows], vec![false; rows]);
                Self::Wholes(Wholes { values, present, counting: *counting })
            }
            Self::Wide(_) => Self::Wide(vec![None; rows]),
            Self::Text(_) => {
                let mut cells = Cells::new(Quick::Nothing);
                (0..rows).for_each(|_| cells.push(""));
                Self::Text(cells.into())
            }
            _ => Self::Floats(vec![f64::NAN; rows]),
        }
    }

    fn into_wide(self) -> Option<Vec<Option<i128>>> {
        match self {
            Self::Wide(wide) => Some(wide),
            Self::Wholes(Wholes { values, present, counting: Counting::Things }) => {
                let rows = values.into_iter().zip(present);
                Some(rows.map(|(whole, has)| has.then_some(whole.into())).collect())
            }
            _ => None,
        }
    }

    fn into_floats(self) -> Option<Vec<f64>> {
        if let Self::Floats(floats) = self {
            return Some(floats);
        }
        let float = |whole: Option<i128>| whole.map_or(f64::NAN, |whole| whole as f64);
        Some(self.into_wide()?.into_iter().map(float).collect())
    }

    /// Nothing for text, for a failure, and without a row.
    pub(super) fn into_series(self, name: &str) -> Option<Series<'static>> {
        match self {
            Self::Gaps(rows) => Series::floats(name, vec![f64::NAN; rows]).ok(),
            Self::Floats(values) => Series::floats(name, values).ok(),
            Self::Wholes(wholes) => wholes.finish(name).ok(),
            Self::Wide(values) => depmeter_names::wide_integers(name, &values).ok(),
            Self::Text(_) | Self::Failed(_) => None,
        }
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

    fn finish(mut self, name: &str) -> Result<Series<'static>, depmeter_sample::Error> {
        if let Some(tick) = self.tick() {
            self.count_in(self.finest_tick(tick));
        }
        let series = Series::with_gaps(Values::integers(name, self.values)?, &self.present)?;
        Ok(if let Counting::Time { tick, kind, is_utc } = self.counting {
            series.into_times_in(TimeScale { seconds: tick as f64 * 1e-9, kind, is_utc })
        } else {
            series
        })
    }
}
