//! The search for units within which other columns are alike.

use depmeter_copula::gather;
use depmeter_measure::{DEFAULT_SEED, Rows, Series};
use depmeter_names::{Named, Timing};
use depmeter_sample::sampler::Sampler;
use rayon::prelude::*;

use super::candidate::{Candidate, Criterion};
use super::clock::Clock;
use super::key::Key;
use super::known::Known;
use super::likeness::{Contrast, Ranks};
use super::place::Place;
use super::unit::{self, Unit};
use super::{Columns, by_name, place};

/// A longer table is searched on a sample of this many rows.
const SAMPLED_ROWS: usize = 1 << 16;

/// The most columns that are tried as units, and the most that are taken.
const MAX_CANDIDATES: usize = 64;
const MAX_UNITS: usize = 6;

/// Units with a telling name are judged by as many columns as have this many cells, and others by this many columns.
const MAX_CELLS: usize = 1 << 23;
const FEW_COLUMNS: usize = 32;

/// Rows that are near in time are alike by the clock. Stretches of this many stand for that.
const STRETCH_ROWS: usize = 8;

struct Search<'s> {
    columns: &'s Columns<'s>,
    /// The rows that are looked at, unless all are.
    sample: Option<Vec<u32>>,
}

/// What is known before the search.
pub(super) struct Given<'g> {
    pub(super) units: Vec<Unit>,
    pub(super) copies: Option<&'g Key>,
    /// The likeliest, if it needs no unit.
    pub(super) clock: Option<&'g Clock>,
    pub(super) seeks_units: bool,
    /// One that counts if the columns follow it.
    pub(super) place: Option<Place>,
}

/// The given units with any further ones, and the place if it counts. One column is clearly alike below the p-value
/// `clear`.
pub(super) fn find(
    columns: &Columns<'_>,
    rows: usize,
    given: Given<'_>,
    clear: f64,
) -> (Vec<Unit>, Option<Place>) {
    let Given { mut units, copies, clock, seeks_units, place } = given;
    let mut labels = by_name(columns);
    labels.retain(|(_, series)| seeks_units && unit::could_be_unit(series));
    labels.sort_by_key(|(_, series)| (unit::name(series).is_none(), !series.is_categorical()));
    if labels.is_empty() && place.is_none() {
        return (units, None);
    }
    let search = Search { columns, sample: sample(&labels, rows) };
    let candidate =
        |&(column, series): &(usize, _)| Candidate::new(column, &search.on_sample(series));
    let labels = Vec::from_iter(labels.iter().filter_map(candidate).take(MAX_CANDIDATES));
    let is_worth_trying = |label: &&Candidate| {
        label.is_worth_trying() && units.iter().all(|unit| unit.columns != label.unit.columns)
    };
    let (named, mut unnamed): (Vec<_>, Vec<_>) =
        labels.iter().filter(is_worth_trying).cloned().partition(|label| label.is_named);
    if named.is_empty() && unnamed.is_empty() && place.is_none() {
        return (units, None);
    }

    let mut known = Known::new(search.ranks(rows, !named.is_empty() || place.is_some()));
    for key in copies.into_iter().chain(units.iter().map(|unit| &unit.key)) {
        known.add(search.sampled(key));
    }
    let of_named = Criterion::of_named(clear);
    search.take(named, &labels, of_named, &mut known, &mut units);
    let mut place = place.filter(|place| {
        let mut cells = place.cells.iter().map(|cells| search.sampled(cells));
        cells.any(|cells| of_named.passing(known.beyond(&cells, Contrast::Any), &[]).is_some())
    });

    let mut known = known.first(FEW_COLUMNS);
    if let Some(clock) = clock.filter(|_| !unnamed.is_empty()) {
        known.ignore(&search.sampled(&clock.stamps).merged(STRETCH_ROWS));
    }
    let of_unnamed = Criterion::of_unnamed(unnamed.len() * known.left().count());
    if let Some(place) = &mut place {
        place.regions = search.split_off_regions(&mut unnamed, place, of_unnamed, &known);
    }
    search.take(unnamed, &labels, of_unnamed, &mut known, &mut units);
    (units, place)
}

/// It keeps the finest units with a telling name whole, so that even their rare repeats show.
fn sample(labels: &[(usize, &Series<'_>)], rows: usize) -> Option<Vec<u32>> {
    if rows <= SAMPLED_ROWS {
        return None;
    }
    let named =
        labels.iter().map(|&(_, series)| series).filter(|series| unit::name(series).is_some());
    let finest = named
        .filter(|series| series.distinct() < series.count())
        .max_by_key(|series| series.distinct());
    let structure = finest.map(|series| Rows::default().grouped(Key::new(series).codes));
    Some(
        Sampler { rows: SAMPLED_ROWS, seed: DEFAULT_SEED }
            .draw(rows, &structure.unwrap_or_default()),
    )
}

impl<'s> Search<'s> {
    fn on_sample(&self, series: &Series<'s>) -> Series<'s> {
        self.sample.as_ref().map_or_else(|| series.clone(), |rows| series.gathered(rows))
    }

    fn sampled(&self, key: &Key) -> Key {
        self.sample
            .as_ref()
            .map_or_else(|| key.clone(), |rows| Key::of_codes(&gather(&key.codes, rows)))
    }

    /// Those of the columns that measure something. When and where a unit was seen says nothing of its rows.
    fn ranks(&self, rows: usize, takes_all: bool) -> Ranks {
        let rows = self.sample.as_ref().map_or(rows, Vec::len);
        let mut all = by_name(self.columns);
        all.retain(|(_, series)| {
            !series.clock_name().is_some_and(|name| name.is_sure()) && !place::is_coordinate(series)
        });
        let sampled = all.into_iter().map(|(column, series)| (column, self.on_sample(series)));
        let usable = sampled.filter(|(_, series)| series.unusable().is_none());
        let count = if takes_all { MAX_CELLS / rows } else { FEW_COLUMNS };
        Ranks::new(&Vec::from_iter(usable.take(count)), rows)
    }

    /// The columns of the words that pass, but not beyond the map. As units they would count the same pairs of rows
    /// twice. Stations, which have one place each, are no regions.
    fn split_off_regions(
        &self,
        pool: &mut Vec<Candidate>,
        place: &Place,
        criterion: Criterion,
        known: &Known,
    ) -> Vec<usize> {
        let (points, mut beyond_map) = (self.sampled(&place.points), known.first(FEW_COLUMNS));
        if let Some(finest) = place.cells.last() {
            beyond_map.ignore(&self.sampled(finest));
        }
        let is_region = |candidate: &mut Candidate| {
            let passes = |known: &Known| {
                candidate.strength(known, criterion, &candidate.unit.columns).is_some()
            };
            passes(known) && !passes(&beyond_map) && !points.holds(&candidate.unit.key)
        };
        let regions = pool.extract_if(.., is_region).flat_map(|candidate| candidate.unit.columns);
        regions.filter(|&column| self.columns[column].is_some_and(Series::is_categorical)).collect()
    }

    /// Takes the candidate with most likeness, and then judges the others by what it leaves.
    fn take(
        &self,
        mut pool: Vec<Candidate>,
        labels: &[Candidate],
        criterion: Criterion,
        known: &mut Known,
        units: &mut Vec<Unit>,
    ) {
        if pool.is_empty() {
            return;
        }
        let ranks = known.left().first(FEW_COLUMNS);
        let restarted =
            pool.par_iter().filter_map(|numbers| numbers.restarted(labels, &ranks, criterion));
        pool.extend(restarted.collect::<Vec<_>>());
        while units.len() < MAX_UNITS {
            let judged = |candidate: Candidate| {
                Some((candidate.strength(known, criterion, &candidate.unit.columns)?, candidate))
            };
            let mut passing: Vec<(f64, Candidate)> =
                pool.into_par_iter().filter_map(judged).collect();
            passing.sort_by(|(a, _), (b, _)| b.total_cmp(a));
            let mut passing = passing.into_iter().map(|(_, candidate)| candidate);
            let confirmed = |candidate: Candidate| {
                Some((self.in_full(&candidate, criterion, known, units)?, candidate))
            };
            let Some((unit, candidate)) = passing.find_map(confirmed) else { return };
            known.add(candidate.unit.key);
            units.push(unit);
            pool = passing.collect();
        }
    }

    /// A candidate's units on all rows, if they are new and many, and pass without their other names.
    fn in_full(
        &self,
        candidate: &Candidate,
        criterion: Criterion,
        known: &Known,
        taken: &[Unit],
    ) -> Option<Unit> {
        let unit = Unit::of_all(&candidate.unit.columns, self.columns)?;
        if !unit.has_many_that_repeat(candidate.is_named) {
            return None;
        }
        let names = unit.labels(self.columns);
        let is_taken =
            taken.iter().any(|other| other.columns.iter().all(|column| names.contains(column)));
        let own = [names, unit.columns.clone()].concat();
        (!is_taken && candidate.strength(known, criterion, &own).is_some()).then_some(unit)
    }
}
