//! How the rows relate to each other.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use depmeter_copula::gather;

use crate::{Autocorrelation, Calendar, Error, Weighting, Weights};

/// How the rows of a [`Sample`](crate::Sample) relate to each other: by time, by any number of groupings, by place
/// and by weight. All of those combine. The default is rows that are each a separate observation.
///
/// Weights change scores. The rest changes only p-values and intervals.
///
/// ```
/// use depmeter_sample::{Rows, Time};
///
/// // Two shops, each seen on the days 5, 6 and 9.
/// let panel = Rows::default().grouped([0, 0, 0, 1, 1, 1]).timed(Time::at([5, 6, 9, 5, 6, 9]));
/// assert_eq!(panel.series(6), [0..3, 3..6]);
/// assert_eq!(*panel.filtered(&[true, false, true, false, false, true]).ticks(3), [5, 9, 9]);
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Rows {
    /// With a time the rows are a series, or one series for each of the [units](Self::units). The rows of a series
    /// stand together, and in the order of time.
    pub time: Option<Time>,
    /// Partitions of the rows, each as a code for every row. They may cross, as subjects and items do.
    pub groups: Vec<Arc<[u32]>>,
    /// Where each row lies, as a point in space.
    pub places: Option<Arc<[[f64; 3]]>>,
    /// How many observations each row stands for, unless each is one.
    pub weights: Option<Weights>,
    /// The seed of any sample that a question takes of a long table.
    pub seed: u64,
    /// A number for each row by which it enters such a sample, in place of its position. See [`Frame::numbered`](crate::Frame::numbered).
    pub serials: Option<Arc<[u32]>>,
}

/// When each row was seen. The default is one row after another.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Time {
    /// The tick of a clock at each row. They may leave gaps, and rows that share a tick have no order.
    pub ticks: Option<Arc<[u32]>>,
    /// The cycles of that clock.
    pub calendar: Calendar,
    /// Where the clocks change, as for summer: by how many ticks local time is ahead at each row.
    pub local_shifts: Option<Arc<[u32]>>,
}

/// What a column may define of some [`Rows`]: the places, with any of the partitions. Groups lie somewhere, so a
/// column that names them defines the places too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Parts {
    /// A bit for each of the first partitions.
    groups: u32,
}

impl Parts {
    /// With the partitions that are marked.
    pub fn of_groups(marks: impl IntoIterator<Item = bool>) -> Self {
        let bits = (0..u32::BITS).zip(marks).map(|(bit, is_marked)| u32::from(is_marked) << bit);
        Self { groups: bits.sum() }
    }

    /// Those of both.
    #[must_use]
    pub fn and(self, other: Self) -> Self {
        Self { groups: self.groups | other.groups }
    }

    fn has_partition(self, index: usize) -> bool {
        self.groups.checked_shr(index as u32).is_some_and(|bits| bits & 1 == 1)
    }
}

impl Time {
    /// Rows at these ticks of a clock.
    pub fn at(ticks: impl Into<Arc<[u32]>>) -> Self {
        Self { ticks: Some(ticks.into()), ..Self::default() }
    }

    /// The same with these cycles.
    #[must_use]
    pub fn with_calendar(self, calendar: Calendar) -> Self {
        Self { calendar, ..self }
    }
}

impl Rows {
    /// A time series in the order of the rows.
    pub fn ordered() -> Self {
        Self::default().timed(Time::default())
    }

    /// The same rows, seen at these times.
    #[must_use]
    pub fn timed(self, time: Time) -> Self {
        Self { time: Some(time), ..self }
    }

    /// The same rows, of which those with one code also belong together, as the visits of one patient do.
    #[must_use]
    pub fn grouped(mut self, codes: impl Into<Arc<[u32]>>) -> Self {
        self.groups.push(codes.into());
        self
    }

    /// The same rows, at these latitudes and longitudes in degrees. If any lies beyond the range of degrees, all are
    /// coordinates in a plane.
    #[must_use]
    pub fn placed(self, coordinates: &[[f64; 2]]) -> Self {
        let are_degrees = coordinates
            .iter()
            .all(|[latitude, longitude]| latitude.abs() <= 90.0 && longitude.abs() <= 360.0);
        // In a plane only the ratios of distances count, and on this scale their squares fit.
        let scale = coordinates.iter().flatten().fold(1.0, |most: f64, own| most.max(own.abs()));
        let point = |&[first, second]: &[f64; 2]| {
            if !are_degrees {
                return [first / scale, second / scale, 0.0];
            }
            let (latitude, longitude) = (first.to_radians(), second.to_radians());
            [latitude.cos() * longitude.cos(), latitude.cos() * longitude.sin(), latitude.sin()]
        };
        Self { places: Some(coordinates.iter().map(point).collect()), ..self }
    }

    /// The same rows with these weights.
    #[must_use]
    pub fn weighted(self, weights: &Weights) -> Self {
        Self { weights: weights.kind().map(|_| weights.clone()), ..self }
    }

    /// The same rows, whose samples follow this seed.
    #[must_use]
    pub fn seeded(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// The same rows with no time, no groups and no places.
    #[must_use]
    pub fn unrelated(&self) -> Self {
        Self { time: None, groups: Vec::new(), places: None, ..self.clone() }
    }

    /// The same rows without some parts. The time goes with the units, whose series it orders.
    ///
    /// ```
    /// use depmeter_sample::{Parts, Rows};
    ///
    /// let pupils = Rows::ordered().grouped([0, 0, 1, 1, 2, 2]);
    /// let in_schools = pupils.clone().grouped([0, 0, 0, 0, 1, 1]);
    /// assert_eq!(in_schools.without(Parts::of_groups([false, true])), pupils);
    /// assert!(in_schools.without(Parts::of_groups([true, true])).are_independent());
    /// ```
    #[must_use]
    pub fn without(&self, parts: Parts) -> Self {
        let kept = (0..self.groups.len()).filter(|&index| !parts.has_partition(index));
        Self {
            time: self.time.clone().filter(|_| !parts.has_partition(0)),
            groups: kept.map(|index| self.groups[index].clone()).collect(),
            places: None,
            ..self.clone()
        }
    }

    /// The same rows without the parts that columns with these autocorrelations define.
    #[must_use]
    pub fn without_defined(&self, columns: impl IntoIterator<Item = Autocorrelation>) -> Self {
        let defined = columns.into_iter().filter_map(|own| match own {
            Autocorrelation::Defines(parts) => Some(parts),
            _ => None,
        });
        defined.reduce(Parts::and).map_or_else(|| self.clone(), |parts| self.without(parts))
    }

    /// Whether there is no time, no group and no place.
    pub fn are_independent(&self) -> bool {
        self.time.is_none() && self.groups.is_empty() && self.places.is_none()
    }

    /// Whether a measure's own test holds by itself: the rows are independent, and have no sampling weights.
    pub fn are_plain(&self) -> bool {
        self.are_independent()
            && self.weights.as_ref().and_then(Weights::kind) != Some(Weighting::Sampling)
    }

    /// Whether a row may resemble those before it.
    pub fn are_ordered(&self) -> bool {
        self.time.is_some()
    }

    /// The codes of the first partition, whose groups are called the units.
    pub fn units(&self) -> Option<&[u32]> {
        self.groups.first().map(|codes| &codes[..])
    }

    /// The ticks of the clock, if there is one.
    pub fn times(&self) -> Option<&[u32]> {
        self.time.as_ref()?.ticks.as_deref()
    }

    /// The cycles of the clock, which may be none.
    pub fn calendar(&self) -> Calendar {
        self.time.as_ref().map(|time| time.calendar).unwrap_or_default()
    }

    /// Where each unit stands among this number of rows, if its rows stand together. Without units all rows are one.
    pub fn series(&self, count: usize) -> Vec<Range<usize>> {
        let Some(units) = self.units() else { return std::iter::once(0..count).collect() };
        let (mut all, mut start) = (Vec::new(), 0);
        for unit in units.chunk_by(u32::eq) {
            all.push(start..start + unit.len());
            start += unit.len();
        }
        all
    }

    /// The tick of each of this number of rows. Without a clock, each unit counts its own rows.
    pub fn ticks(&self, count: usize) -> Cow<'_, [u32]> {
        match self.times() {
            Some(ticks) => ticks.into(),
            None => self.series(count).iter().flat_map(|rows| 0..rows.len() as u32).collect(),
        }
    }

    /// That of the rows that `keep` marks. Those that are left out leave gaps in a series.
    #[must_use]
    pub fn filtered(&self, keep: &[bool]) -> Self {
        if self.are_independent() && self.weights.is_none() && self.serials.is_none() {
            return self.clone();
        }
        let mut timed = self.clone();
        if let Some(time) = timed.time.as_mut().filter(|time| time.ticks.is_none()) {
            time.ticks = Some(self.ticks(keep.len()).into());
        }
        timed.gathered(&Vec::from_iter((0..keep.len() as u32).filter(|&row| keep[row as usize])))
    }

    /// That of these rows, which may repeat.
    ///
    /// # Panics
    ///
    /// If a row is out of range.
    #[must_use]
    pub fn gathered(&self, rows: &[u32]) -> Self {
        let of_rows = |values: &Arc<[u32]>| Arc::from(gather(values, rows));
        let time = self.time.as_ref().map(|time| Time {
            ticks: time.ticks.as_ref().map(of_rows),
            calendar: time.calendar,
            local_shifts: time.local_shifts.as_ref().map(of_rows),
        });
        Self {
            time,
            groups: self.groups.iter().map(of_rows).collect(),
            places: self.places.as_ref().map(|places| gather(places, rows).into()),
            weights: self.weights.as_ref().map(|weights| weights.gathered(rows)),
            seed: self.seed,
            serials: self.serials.as_ref().map(of_rows),
        }
    }

    /// Requires that every part is of this number of rows.
    pub(crate) fn check(&self, count: usize) -> Result<(), Error> {
        let times = self.time.iter().flat_map(|time| time.ticks.iter().chain(&time.local_shifts));
        let mut lengths = Vec::from_iter(times.map(|ticks| ("times", ticks.len())));
        lengths.extend(self.groups.iter().map(|codes| ("groups", codes.len())));
        lengths.extend(self.places.iter().map(|places| ("places", places.len())));
        lengths.extend(self.weights.iter().map(|weights| ("weights", weights.rows())));
        lengths.extend(self.serials.iter().map(|serials| ("serials", serials.len())));
        match lengths.into_iter().find(|&(_, found)| found != count) {
            Some((part, found)) => {
                Err(Error::UnequalLengths { column: part.to_owned(), expected: count, found })
            }
            None => Ok(()),
        }
    }
}
