//! How far each column follows the structure of the rows, or defines it.

use depmeter_copula::gather;
use depmeter_measure::{Autocorrelation, Parts};
use depmeter_names::{Timing, name_words};
use depmeter_sample::Stamps;

use super::arrangement::{Arrangement, arranged};
use super::clock::ROWS_A_STAMP;
use super::course::windows;
use super::evidence::{Evidence, Neighbours};
use super::finder::{Finder, Partition, Structure};
use super::{FoundRows, each, numbered};

/// The z from which a column may have autocorrelation.
const POSSIBLE: f64 = 2.0;

/// The z from which it is taken to have some where the user says that the rows are related.
const DECLARED: f64 = 1.5;

/// With fewer rows or stamps than this, autocorrelation that matters may not show.
const FEW_ROWS: usize = 100;

/// A long table gives its evidence in windows of this many rows. They still show a slow share of a
/// column's variance that is as small as 0.3%.
const EVIDENCE_WINDOW: usize = 2048;

impl Finder<'_> {
    pub(super) fn judge(&self, structure: Structure) -> FoundRows {
        let declared = self.declared;
        if structure.arrangement.order.is_empty() {
            return FoundRows {
                file_order: structure.file_order,
                ..FoundRows::independent(self.columns.len())
            };
        }
        let evidence = self.evidence(&structure);
        let mut autocorrelations = self.autocorrelations(&structure.arrangement, &evidence);
        self.mark_clocks(&structure.arrangement, &mut autocorrelations);
        mark_defining(&structure, &mut autocorrelations);
        // A date of delivery follows that of the order, and makes no series of them.
        let is_followed_in_time = numbered(self.columns).any(|(column, series)| {
            let is_measured =
                autocorrelations[column] == Autocorrelation::Clear && !series.is_time();
            is_measured && evidence[column].is_some_and(|z| z.of_time > self.clear.z)
        });

        let Structure {
            arrangement, partitions, place, file_order, distinct_rows, is_panel, ..
        } = structure;
        let Arrangement { order, structure: mut layout, clock, tick } = arrangement;
        if let Some(place) = &place {
            layout = layout.placed(&gather(&place.coordinates, &order));
        }
        let is_series = declared.ordered
            || declared.time.is_some()
            || !clock.is_empty() && (structure.is_evenly_stepped || is_followed_in_time);
        let mut tested = layout.clone();
        if !is_series
            && !is_panel
            && !clock.is_empty()
            && (place.is_some() || !partitions.is_empty())
        {
            tested.time = None;
        }
        let mut found = FoundRows {
            order: Some(order),
            structure: tested,
            groups: partitions.iter().map(|partition| partition.groups.clone()).collect(),
            labels: partitions.into_iter().map(|partition| partition.labels).collect(),
            place: place.as_ref().map(|place| place.columns),
            regions: place.map(|place| place.regions).unwrap_or_default(),
            layout,
            autocorrelations,
            clock,
            tick,
            distinct_rows,
            is_panel,
            is_series,
            file_order,
        };
        if distinct_rows.is_some() || declared.groups.len() > 1 || declared.place.is_some() {
            found = found.followed_by_all();
        }
        // A clock that changes no test still gives the order for lags.
        if declared.relates_rows() || found.changes_a_test() {
            found
        } else {
            found.into_independent()
        }
    }

    /// That of each column which was read, varies and does not name the rows.
    fn evidence(
        &self,
        Structure { arrangement, place, file_order, .. }: &Structure,
    ) -> Vec<Option<Evidence>> {
        let places = windows(self.rows, EVIDENCE_WINDOW);
        let (order, structure) =
            (gather(&arrangement.order, &places), arrangement.structure.gathered(&places));
        let cells =
            place.iter().flat_map(|place| &place.cells).map(|cells| gather(&cells.codes, &order));
        let neighbours = Neighbours::new(structure, cells.collect(), order.len());
        let mut all = each(self.columns, |series| neighbours.evidence(&arranged(series, &order)));
        if !file_order.paths.is_empty() {
            // The order of a file counts for its paths alone.
            for (column, evidence) in all.iter_mut().enumerate() {
                if let Some(evidence) =
                    evidence.as_mut().filter(|_| file_order.paths.binary_search(&column).is_err())
                {
                    evidence.of_time = 0.0;
                }
            }
        }
        all
    }

    /// What the evidence of each column shows. In a short series, none is ruled out.
    fn autocorrelations(
        &self,
        arrangement: &Arrangement,
        evidence: &[Option<Evidence>],
    ) -> Vec<Autocorrelation> {
        let stamps = Stamps::of(&arrangement.structure).map_or(self.rows, |stamps| stamps.count());
        let is_short = !arrangement.clock.is_empty()
            && stamps < FEW_ROWS
            && ROWS_A_STAMP * stamps >= self.rows;
        let is_declared = self.declared.relates_rows();
        let of_column = |evidence: &Option<Evidence>| match evidence.map(Evidence::strongest) {
            Some(z) if is_declared && (z > DECLARED || self.rows < FEW_ROWS) => {
                Autocorrelation::Clear
            }
            Some(z) if z > self.clear.z || is_short && z > DECLARED => Autocorrelation::Clear,
            Some(z) if !is_declared && (z > POSSIBLE || is_short) => Autocorrelation::Possible,
            _ => Autocorrelation::None,
        };
        evidence.iter().map(of_column).collect()
    }

    /// The year beside a date, or the age beside a visit, is the clock under another name.
    fn mark_clocks(&self, arrangement: &Arrangement, autocorrelations: &mut [Autocorrelation]) {
        let Some(&clock) = arrangement.clock.first() else { return };
        for (column, series) in numbered(self.columns) {
            let is_plain = series.is_time() || name_words(series.name()).len() == 1;
            let is_named = is_plain && series.clock_name().is_some();
            if column == clock
                || is_named && arrangement.keeps_rising(series)
                || arrangement.counts_ticks(series)
            {
                autocorrelations[column] = Autocorrelation::Clock;
            }
        }
    }
}

/// A column that defines a part of the structure is tested without that part, and without what is coarser.
fn mark_defining(
    Structure { arrangement, partitions, place, .. }: &Structure,
    autocorrelations: &mut [Autocorrelation],
) {
    let is_timed = arrangement.structure.are_ordered();
    let mut mark = |columns: &[usize], is_dropped: Vec<bool>| {
        // The time goes with the first partition.
        let is_left = is_dropped.contains(&false) || is_timed && is_dropped.is_empty();
        let own = if is_left {
            Autocorrelation::Defines(Parts::of_groups(is_dropped))
        } else {
            Autocorrelation::None
        };
        columns.iter().for_each(|&column| autocorrelations[column] = own);
    };
    for Partition { key, labels, .. } in partitions {
        mark(labels, partitions.iter().map(|other| other.key.count <= key.count).collect());
    }
    if let Some(place) = place {
        // Stations stay, which have one place each, and so do units that move over time. Other groups go.
        let is_dropped = |(index, other): (usize, &Partition)| {
            !(place.points.holds(&other.key) || is_timed && index == 0)
        };
        mark(
            &[&place.columns[..], &place.regions].concat(),
            partitions.iter().enumerate().map(is_dropped).collect(),
        );
    }
}
