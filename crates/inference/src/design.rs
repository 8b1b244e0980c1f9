//! What the tests need to know of some rows. It is worked out once, for all columns.

use std::borrow::Cow;
use std::sync::OnceLock;

use depmeter_copula::Ranking;
use depmeter_regress::lanes::{FeatureRows, LANES, Lanes, lane_products, minus, sum, sums_in};
use depmeter_regress::nuisance::Strata;
use depmeter_regress::vectors::squares;
use depmeter_sample::{Rows, Time, Weighting, Weights};

use crate::clusters::{Clustering, LEAST_CLUSTERS};
use crate::cycles::Season;
use crate::places::{BANDS, Map};
use crate::slopes::Slopes;
use crate::timeline::Timeline;
use crate::trend;

/// The times of a panel lose their means if this many rows share one on average.
const SHARING_ROWS: usize = 8;

/// The cells of a map that lose their planes have up to this many rows.
const NEIGHBOURS: usize = 16;

/// The regions of a map of n rows have up to this many times √n.
const REGION_FACTOR: usize = 3;

/// Groups that explain this share of a column hold it constant, but for rounding.
const FIXED_SHARE: f64 = 0.9999;

/// The classes of pairs of rows, the clusters and the nuisance terms that some [`Rows`] give.
pub struct RowDesign {
    pub(crate) rows: Rows,
    pub(crate) weights: Weights,
    pub(crate) groups: Vec<Strata>,
    pub(crate) timeline: Option<Timeline>,
    map: Option<Map>,
    /// For each class, what turns a sum of products into its entry of a profile.
    scales: Vec<f32>,
    /// The clusterings whose sandwich variances are floors. There is at least one.
    pub(crate) clusterings: Vec<Clustering>,
    /// The partitions whose means the innovations lose.
    pub(crate) absorbed: Vec<Strata>,
    /// Those that they lose on a map.
    pub(crate) slopes: Option<Slopes>,
    /// Orthonormal terms of time: its trend, and the gaps before the rows.
    pub(crate) trend: Option<FeatureRows>,
    /// The cycles of the clock.
    pub(crate) seasons: Vec<Season>,
    untimed: OnceLock<Box<RowDesign>>,
}

impl RowDesign {
    /// For this number of rows, which must be that of their times, groups, places and weights.
    pub fn new(rows: &Rows, count: usize) -> Self {
        let weights = rows.weights.clone().unwrap_or_else(|| Weights::equal(count));
        let strata = |codes: &[u32]| Strata::new(&weights, Ranking::new(codes).as_ref());
        let mut groups = Vec::from_iter(rows.groups.iter().map(|codes| strata(codes)));
        groups.retain(|groups| groups.sizes.len() > 1);
        let timeline = rows.time.as_ref().map(|_| Timeline::new(rows, count));
        let map = rows.places.as_deref().map(Map::new);

        let mut absorbed = groups.clone();
        let mut cells = map.as_ref().map(|map| strata(&map.partition(NEIGHBOURS)));
        absorbed.extend(cells.clone());
        let mut clusterings = Vec::from_iter(absorbed.iter().map(Clustering::new));
        if let Some(map) = &map {
            let regions = strata(&map.partition(REGION_FACTOR * count.isqrt()));
            clusterings.push(Clustering::of_regions(&regions));
        }
        if let Some(timeline) = &timeline {
            clusterings.push(Clustering::of_batches(timeline, &weights));
            if timeline.series.len() > 1 {
                let stamps = strata(&timeline.ticks);
                absorbed.extend((SHARING_ROWS * stamps.sizes.len() <= count).then_some(stamps));
            }
        }
        clusterings.retain(Clustering::has_variance);
        if clusterings.is_empty() {
            clusterings.push(Clustering::of_chunks(count));
        }
        if weights.kind() == Some(Weighting::Sampling) {
            // The weighted mean of m rows is biased by about 1/m, which shows once there are more groups than that.
            let are_large = |groups: &Strata| groups.sizes.len().pow(2) <= count;
            absorbed.retain(are_large);
            cells = cells.filter(are_large);
        }
        let trend = timeline.as_ref().map(trend::terms);
        let mut design = Self {
            rows: rows.clone(),
            seasons: Vec::new(),
            scales: Vec::new(),
            untimed: OnceLock::new(),
            slopes: rows
                .places
                .as_deref()
                .zip(cells)
                .map(|(places, cells)| Slopes::new(places, cells)),
            weights,
            groups,
            timeline,
            map,
            clusterings,
            absorbed,
            trend,
        };
        design.scales = design.class_scales();
        design.seasons = Season::of_calendar(&design);
        design
    }

    /// The number of rows.
    pub(crate) fn count(&self) -> usize {
        self.weights.rows()
    }

    /// Whether a column has innovations that differ from its levels.
    pub(crate) fn has_innovations(&self) -> bool {
        self.timeline.is_some() || !self.absorbed.is_empty()
    }

    /// The number of groups in the coarsest partition within which some features are constant, unless that is the
    /// coarsest of all.
    pub(crate) fn inner_groups_that_fix(&self, features: &FeatureRows) -> Option<usize> {
        let fewest = self
            .groups
            .iter()
            .map(|groups| groups.sizes.len())
            .min()
            .filter(|_| self.groups.len() > 1)?;
        let level = features.lane(0);
        let whole = squares(&level, &self.weights);
        let fixing =
            self.groups.iter().filter(|groups| groups.between(&level) >= FIXED_SHARE * whole);
        fixing.map(|groups| groups.sizes.len()).min().filter(|&count| count > fewest)
    }

    /// The first partition, unless it has only one group.
    pub(crate) fn units(&self) -> Option<&Strata> {
        self.groups.first()
    }

    /// Whether the rows are a panel with enough units to be the replicates of a change over time.
    pub(crate) fn has_many_units(&self) -> bool {
        self.units().is_some_and(|units| units.sizes.len() >= LEAST_CLUSTERS)
    }

    /// The same without time, for a test of the time itself. Unless there are many units, the rows that share a
    /// stamp are then a group.
    pub(crate) fn untimed(&self) -> &Self {
        self.untimed.get_or_init(|| {
            let mut rows = self.rows.clone();
            let stamps = rows.time.take().and_then(|Time { ticks, .. }| ticks);
            if !self.has_many_units() {
                let is_shared = |ticks: &_| !<[u32]>::is_sorted_by(ticks, u32::lt);
                rows.groups.extend(stamps.filter(|ticks| is_shared(ticks)));
            }
            Box::new(Self::new(&rows, self.count()))
        })
    }

    /// A column's part of the variances: for each class of pairs of rows, the autocorrelation of each feature
    /// times √(pairs / n).
    pub(crate) fn profile(&self, features: &FeatureRows) -> Vec<Lanes> {
        let mut sums = self.class_sums(features, self.units());
        for (sums, scale) in sums.iter_mut().zip(&self.scales) {
            *sums = sums.map(|sum| sum * scale);
        }
        sums
    }

    /// The sum of products over the ordered pairs of distinct observations in each class. The classes are each group,
    /// and the pairs in no common group; then each band of distance; and last each lag. The lags get only
    /// what the means of any `units` leave, since those have classes of their own.
    fn class_sums(&self, features: &FeatureRows, units: Option<&Strata>) -> Vec<Lanes> {
        let (weighed, mut all) = (features.weighed(self.weights.values()), Vec::new());
        for groups in &self.groups {
            let rows = weighed.iter().zip(self.selves(features, &weighed));
            let selves = rows.map(|(row, own)| std::array::from_fn(|lane| row[lane] * own[lane]));
            let [totals, selves] =
                [sums_in(weighed.iter().copied(), groups), sums_in(selves, groups)]
                    .map(|all| Vec::from_iter(all.iter().map(|sums| sums.map(|sum| sum as f32))));
            let squared = |total: &Lanes| total.map(|sum| sum * sum);
            all.extend(totals.iter().zip(&selves).map(|(total, own)| minus(squared(total), own)));
            all.push(minus(squared(&sum(&totals)), &lane_products(&totals, &totals)));
        }
        if let Some(map) = &self.map {
            let mut sums = map.banded_sums(&weighed);
            sums[0] = minus(sums[0], &lane_products(&weighed, self.selves(features, &weighed)));
            all.extend(sums);
        }
        if let Some(timeline) = &self.timeline {
            let mut within = Cow::Borrowed(features);
            if let Some(units) = units {
                within.to_mut().remove_means(units);
            }
            let weighed = within.weighed(self.weights.values());
            let mut sums = timeline.lagged_sums(&weighed, features.count);
            sums[0] = minus(sums[0], &lane_products(&weighed, self.selves(&within, &weighed)));
            all.extend(sums);
        }
        all
    }

    /// What each weighed row meets as itself, which is no pair. A counted row is many observations, and a row with
    /// a sampling weight is one.
    fn selves<'f>(&self, features: &'f FeatureRows, weighed: &'f [Lanes]) -> &'f [Lanes] {
        if self.weights.kind() == Some(Weighting::Sampling) { weighed } else { &features.rows }
    }

    /// Each is 1/√(pairs · n). Lags and distances are also tapered, without which their terms may cancel.
    fn class_scales(&self) -> Vec<f32> {
        let ones = FeatureRows { rows: vec![[1.0; LANES]; self.count()], count: 1 };
        let pairs =
            Vec::from_iter(self.class_sums(&ones, None).iter().map(|sums| f64::from(sums[0])));
        let mut tapers = vec![1.0; self.groups.iter().map(|groups| groups.sizes.len() + 1).sum()];
        // The root of the share of pairs that lie at least as far apart, which on a line is the taper of the lags.
        let bands = &pairs[tapers.len()..][..if self.map.is_some() { BANDS } else { 0 }];
        for band in 0..bands.len() {
            tapers.push(
                (bands[band..].iter().sum::<f64>() / bands.iter().sum::<f64>()).max(0.0).sqrt(),
            );
        }
        if let Some(Timeline { span, series, .. }) = &self.timeline {
            for _ in 0..series.len().min(2) {
                tapers.extend((0..*span).map(|lag| 1.0 - lag as f64 / *span as f64));
            }
        }
        let scale = |(&pairs, taper): (&f64, f64)| match pairs >= 0.5 {
            true => (taper / (pairs * self.weights.total())).sqrt() as f32,
            false => 0.0,
        };
        pairs.iter().zip(tapers).map(scale).collect()
    }
}
