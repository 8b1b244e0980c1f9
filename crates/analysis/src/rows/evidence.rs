//! The evidence that a column follows the structure of the rows.

use depmeter_inference::serial::{autocorrelation, intraclass};
use depmeter_measure::{Column, Series, Structure};
use depmeter_sample::Stamps;

/// Each is a normal z.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Evidence {
    /// That the rows of a unit are alike.
    pub(super) of_units: f64,
    /// That rows which are near in time are.
    pub(super) of_time: f64,
}

impl Evidence {
    /// Of a column whose rows stand in the order of the structure.
    pub(super) fn new(series: &Series<'_>, structure: &Structure) -> Self {
        let mut evidence = Self::default();
        let Ok(complete) = series.complete() else { return evidence };
        let structure = match series.has_gaps() {
            true => {
                structure.filtered(&Vec::from_iter((0..series.rows()).map(|row| series.has(row))))
            }
            false => structure.clone(),
        };
        let stamps = Stamps::of(&structure);
        for scores in scores(complete.column(0)) {
            let mut of_time = 0.0_f64;
            if let Some(units) = structure.codes() {
                evidence.of_units = evidence.of_units.max(intraclass(&scores, units));
            }
            if let Some(stamps) = &stamps {
                let means = stamps.means(&Vec::from_iter(scores.iter().copied().map(f64::from)));
                let means = means.into_iter().map(|mean| mean as f32).collect();
                of_time = intraclass(&scores, stamps.codes()).max(along(means, stamps.structure()));
            } else if structure.is_ordered() {
                if let (Some(_), Some(times)) = (structure.codes(), structure.times()) {
                    of_time = intraclass(&scores, times);
                }
                of_time = of_time.max(along(scores, &structure));
            }
            evidence.of_time = evidence.of_time.max(of_time);
        }
        evidence
    }

    pub(super) fn strongest(self) -> f64 {
        self.of_units.max(self.of_time)
    }
}

/// The evidence of autocorrelation within each unit.
fn along(mut scores: Vec<f32>, structure: &Structure) -> f64 {
    let Some(units) = structure.codes() else { return autocorrelation(&scores, false) };
    let mut rest = &mut scores[..];
    for unit in units.chunk_by(u32::eq) {
        centre(rest.split_off_mut(..unit.len()).unwrap_or_default());
    }
    autocorrelation(&scores, true)
}

/// Two numbers about 0 for each row: its rank and its distance from the middle, or whether it has each
/// of the two commonest categories.
pub(super) fn scores(column: &Column<'_>) -> [Vec<f32>; 2] {
    let ranking = column.ranking();
    let ranks = ranking.doubled_ranks();
    let mut scores = if column.is_categorical() {
        let mut commonest = ranking.ties().to_vec();
        commonest.sort_by_key(|tie| std::cmp::Reverse(tie.len()));
        [0, 1].map(|place| {
            let own =
                commonest.get(place).map(|tie| ranks[ranking.order()[tie.start as usize] as usize]);
            ranks.iter().map(|&rank| f32::from(Some(rank) == own)).collect()
        })
    } else {
        let scale = 1.0 / ranks.len() as f32;
        let levels: Vec<f32> =
            ranks.iter().map(|&rank| (rank - 1) as i32 as f32 * scale - 1.0).collect();
        let spreads = levels.iter().map(|level| level.abs()).collect();
        [levels, spreads]
    };
    scores.iter_mut().for_each(|scores| centre(scores));
    scores
}

fn centre(values: &mut [f32]) {
    let mean = values.iter().copied().map(f64::from).sum::<f64>() / values.len() as f64;
    values.iter_mut().for_each(|value| *value -= mean as f32);
}
