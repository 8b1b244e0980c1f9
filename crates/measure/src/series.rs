//! The columns of a frame whose rows are not independent, each prepared once.

use std::sync::OnceLock;

use depmeter_inference::{Common, Prewhitened, RobustTest};
use depmeter_sample::sampler::Sampler;

use crate::{Autocorrelation, Column, DEFAULT_SEED, Frame, Sample};

/// A longer series is tested on stretches with this many rows. They show a correlation of 0.02.
const MAX_ROWS: usize = 1 << 16;

/// But not if fewer of those than this would differ from a column's commonest value.
const RARE_ROWS: usize = 1000;

/// What the structure of the rows says of two columns.
pub(crate) struct RobustResult {
    pub(crate) test: RobustTest,
    /// For two series: the strength of the link between their innovations.
    pub(crate) beyond: Option<f64>,
    /// For two series: what would make them look alike without a link.
    pub(crate) common: Option<Common>,
}

pub(crate) struct PreparedColumns {
    columns: Vec<OnceLock<Prewhitened>>,
    part: OnceLock<Option<Vec<bool>>>,
}

impl PreparedColumns {
    pub(crate) fn new(frame: &Frame<'_>) -> Self {
        Self {
            columns: frame.series().iter().map(|_| OnceLock::new()).collect(),
            part: OnceLock::new(),
        }
    }

    /// For the columns with these indices, which `both` holds on their complete rows.
    pub(crate) fn test(
        &self,
        frame: &Frame<'_>,
        indices: [usize; 2],
        both: &Sample<'_>,
    ) -> Option<RobustResult> {
        if indices.map(|index| frame.series()[index].autocorrelation())
            == [Autocorrelation::Clock; 2]
        {
            return None;
        }
        let (rows, is_shared) = (both.rows(), both.rows() == frame.rows());
        let (own_part, own) = (OnceLock::new(), [OnceLock::new(), OnceLock::new()]);
        let part = if is_shared { &self.part } else { &own_part }.get_or_init(|| part(both));
        let has_rare = part.is_some() && both.columns().any(is_rare);
        let part = part.as_deref().filter(|_| !has_rare);
        let cells = if is_shared && !has_rare {
            indices.map(|index| &self.columns[index])
        } else {
            own.each_ref()
        };
        let structure =
            part.map_or_else(|| both.structure().clone(), |keep| both.structure().filtered(keep));
        let [x, y] = [0, 1].map(|side| {
            cells[side].get_or_init(|| {
                let kept = part.and_then(|keep| both.column(side).filtered(keep).ok());
                Prewhitened::new(kept.as_ref().unwrap_or(both.column(side)), &structure)
            })
        });
        let mut test = x.test(y, &structure);
        if part.is_some() {
            test.effective_rows *= rows as f64 / MAX_ROWS as f64;
        }
        let are_series = structure.is_ordered() && !x.is_time() && !y.is_time();
        let beyond = are_series.then(|| x.beyond(y)).flatten();
        Some(RobustResult { test, beyond, common: are_series.then(|| x.common(y)) })
    }
}

/// The rows of a long series that are tested.
fn part(both: &Sample<'_>) -> Option<Vec<bool>> {
    if both.rows() <= MAX_ROWS || !both.structure().is_ordered() {
        return None;
    }
    Some(Sampler { rows: MAX_ROWS, seed: DEFAULT_SEED }.marks(both.rows(), both.structure()))
}

fn is_rare(column: &Column<'_>) -> bool {
    let ranking = column.ranking();
    let others = column.rows() - ranking.group_at(column.rows() / 2).len();
    others * MAX_ROWS < RARE_ROWS * column.rows()
}
