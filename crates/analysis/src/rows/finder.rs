//! Putting together the clock, the units, the place and the copies. Each is declared or found, and all may hold at
//! once.

use depmeter_copula::gather;
use depmeter_inference::LEAST_CLUSTERS;
use depmeter_measure::{Error, Series};

use super::arrangement::{Arrangement, Ties};
use super::clock::Clock;
use super::evidence::Threshold;
use super::key::Key;
use super::panel::{self, Panel};
use super::place::Place;
use super::search::{self, Given};
use super::unit::Unit;
use super::{Columns, Declared, FileOrder, Groups, copies};

/// How the rows relate, before it is known which columns follow that.
pub(super) struct Structure {
    pub(super) arrangement: Arrangement,
    pub(super) partitions: Vec<Partition>,
    pub(super) place: Option<Place>,
    pub(super) file_order: FileOrder,
    /// The number of distinct rows, if the rest are their copies.
    pub(super) distinct_rows: Option<usize>,
    /// Whether each group of the first partition is a series of its own.
    pub(super) is_panel: bool,
    /// Whether there is a clock, and it is evenly stepped.
    pub(super) is_evenly_stepped: bool,
}

/// Rows that belong together.
pub(super) struct Partition {
    pub(super) groups: Groups,
    pub(super) key: Key,
    /// The columns that name its groups.
    pub(super) labels: Vec<usize>,
}

pub(super) struct Finder<'f> {
    pub(super) columns: &'f Columns<'f>,
    pub(super) rows: usize,
    pub(super) declared: &'f Declared,
    pub(super) clear: Threshold,
}

impl Finder<'_> {
    pub(super) fn structure(&self) -> Result<Structure, Error> {
        let (declared, clocks) = (self.declared, self.declared.clocks(self.columns)?);
        let copies = copies::find(self.columns);
        let (mut partitions, place) = self.units_and_place(&clocks, copies.as_ref())?;
        let followed = self.follow(&mut partitions, &clocks);
        let clock = followed
            .or(clocks.iter().find(|clock| declared.time.is_some() || clock.stands_alone()));
        let is_panel = !declared.groups.is_empty()
            || followed.is_some()
            || clock.is_none() && !partitions.is_empty();

        let units = partitions.first().map(|units| &units.key);
        let mut file_order = FileOrder::default();
        // Many units allow for whatever happens within each. A file of places is often in the order of the map.
        let has_many_units = units.is_some_and(|units| units.count >= LEAST_CLUSTERS);
        if clock.is_none() && place.is_none() && !has_many_units && !declared.ordered {
            file_order = FileOrder::new(self.columns, units, copies.as_ref(), self.clear.z);
        }
        let mut arrangement = match &copies {
            _ if declared.ordered => self.as_ordered(units, &clocks),
            Some(copies) if !file_order.paths.is_empty() => {
                Arrangement::of_copied_series(units, copies)
            }
            None if !file_order.paths.is_empty() => {
                Arrangement::new(self.columns, units, None, Ties::ByFile)
            }
            Some(copies) if clock.is_none() => {
                Arrangement::new(self.columns, units.or(Some(copies)), None, Ties::ByValue)
            }
            None if clock.is_none() && units.is_none() && place.is_none() => Arrangement::default(),
            _ => Arrangement::new(self.columns, units, clock, Ties::ByValue),
        };

        // Copies share their time and their unit, so those allow for them too, unless the units are few.
        let are_held = has_many_units || units.is_none() && arrangement.structure.are_ordered();
        let distinct_rows = copies.as_ref().map(|copies| copies.count);
        if let Some(key) = copies.filter(|_| !are_held) {
            partitions.push(Partition { groups: Groups::Copies, key, labels: Vec::new() });
        }
        for further in &partitions[arrangement.structure.groups.len()..] {
            arrangement.structure =
                arrangement.structure.grouped(gather(&further.key.codes, &arrangement.order));
        }
        let is_evenly_stepped = clock.is_some_and(|clock| clock.is_evenly_stepped);
        Ok(Structure {
            arrangement,
            partitions,
            place,
            file_order,
            distinct_rows,
            is_panel,
            is_evenly_stepped,
        })
    }

    fn units_and_place(
        &self,
        clocks: &[Clock],
        copies: Option<&Key>,
    ) -> Result<(Vec<Partition>, Option<Place>), Error> {
        let (mut units, declared_place) =
            (self.declared.units(self.columns)?, self.declared.place(self.columns)?);
        let seeks_units = units.is_empty() && !self.declared.ordered;
        if seeks_units {
            units.extend(panel::units_of_rows(self.columns, clocks, self.clear.z));
        }
        let certain = units.len();
        let given = Given {
            clock: clocks.iter().find(|clock| clock.stands_alone() || certain > 0),
            place: if declared_place.is_none() { Place::named(self.columns) } else { None },
            copies,
            units,
            seeks_units,
        };
        let (units, place) = search::find(self.columns, self.rows, given, self.clear.p_value);
        let partitions = units
            .into_iter()
            .enumerate()
            .map(|(index, unit)| self.partition(unit, index < certain));
        Ok((partitions.collect(), declared_place.or(place)))
    }

    /// Units that were found in some amounts go by any name that they have. Without one, the amounts name them only if
    /// they are `certain`.
    fn partition(&self, unit: Unit, is_certain: bool) -> Partition {
        let (mut labels, mut columns) = (unit.labels(self.columns), unit.columns);
        if let [only] = &mut columns[..]
            && !labels.contains(only)
        {
            match labels.iter().min_by_key(|&&label| self.columns[label].map(Series::name)) {
                Some(&label) if self.declared.groups.is_empty() => *only = label,
                _ if is_certain => labels.push(*only),
                _ => {}
            }
        }
        Partition { groups: Groups::Columns(columns), key: unit.key, labels }
    }

    /// The likeliest clock over which some units are followed. Those move to the front, unless the user has said
    /// which are first.
    fn follow<'c>(&self, partitions: &mut [Partition], clocks: &'c [Clock]) -> Option<&'c Clock> {
        let tried = if self.declared.groups.is_empty() { partitions.len() } else { 1 };
        for clock in clocks {
            let is_followed = |units: &Partition| Panel::new(&units.key, clock).is_some();
            if let Some(place) = partitions[..tried].iter().position(is_followed) {
                partitions[..=place].rotate_right(1);
                return Some(clock);
            }
        }
        None
    }

    /// For `--ordered`. A clock that agrees with the file still tells where the gaps are.
    fn as_ordered(&self, units: Option<&Key>, clocks: &[Clock]) -> Arrangement {
        let arrange =
            |clock: Option<&Clock>| Arrangement::new(self.columns, units, clock, Ties::ByFile);
        if self.declared.time.is_some() {
            return arrange(clocks.first());
        }
        let in_file = arrange(None);
        let agrees = |clock: &&Clock| {
            clock.is_trusted()
                && self.columns[clock.columns[0]].is_some_and(|time| in_file.keeps_rising(time))
        };
        let mut timed = clocks.iter().filter(agrees).map(|clock| arrange(Some(clock)));
        timed.find(|timed| timed.order == in_file.order).unwrap_or(in_file)
    }
}
