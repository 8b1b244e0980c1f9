//! The columns of a frame whose rows are not plain, each prepared once.

use std::sync::OnceLock;

use depmeter_inference::{Prepared, RobustTest, RowDesign};
use depmeter_sample::sampler::Sampler;

use crate::{Column, Frame, Rows, Sample};

/// A longer series is tested on stretches with this many rows. They show a correlation of 0.02.
const MAX_ROWS: usize = 1 << 16;

/// But not if fewer of those than this would differ from a column's commonest value.
const RARE_ROWS: usize = 1000;

pub(super) struct PreparedColumns {
    columns: Vec<OnceLock<Prepared>>,
    part: OnceLock<Part>,
}

/// The rows that are tested.
struct Part {
    /// Absent if all are.
    keep: Option<Vec<bool>>,
    design: RowDesign,
}

impl Part {
    fn new(both: &Sample<'_>, is_sampled: bool) -> Self {
        let rows = both.structure();
        if !is_sampled {
            return Self { keep: None, design: RowDesign::new(rows, both.rows()) };
        }
        let keep = Sampler { rows: MAX_ROWS, seed: rows.seed }.marks(both.rows(), rows);
        let count = keep.iter().filter(|&&is_kept| is_kept).count();
        Self { design: RowDesign::new(&rows.filtered(&keep), count), keep: Some(keep) }
    }
}

impl PreparedColumns {
    pub(super) fn new(frame: &Frame<'_>) -> Self {
        Self {
            columns: frame.series().iter().map(|_| OnceLock::new()).collect(),
            part: OnceLock::new(),
        }
    }

    /// Hands `work` the test of the columns with these indices, which `both` holds on their complete rows, and the
    /// two as they were prepared for it.
    pub(super) fn with_test<R>(
        &self,
        frame: &Frame<'_>,
        indices: [usize; 2],
        both: &Sample<'_>,
        work: impl FnOnce(RobustTest, [&Prepared; 2]) -> R,
    ) -> R {
        let is_long = both.rows() > MAX_ROWS && both.structure().are_ordered();
        let has_rare = is_long && both.columns().any(is_rare);
        let is_shared = both.rows() == frame.rows()
            && parts(both.structure()) == parts(frame.structure())
            && !has_rare;
        let (own_part, own_cells) = (OnceLock::new(), [OnceLock::new(), OnceLock::new()]);
        let (part, cells) = match is_shared {
            true => (&self.part, indices.map(|index| &self.columns[index])),
            false => (&own_part, own_cells.each_ref()),
        };
        let Part { keep, design } = part.get_or_init(|| Part::new(both, is_long && !has_rare));
        let kept = [0, 1].map(|side| both.column(side).filtered(keep.as_ref()?).ok());
        let columns = [0, 1].map(|side| kept[side].as_ref().unwrap_or(both.column(side)));
        let sides =
            [0, 1].map(|side| cells[side].get_or_init(|| Prepared::new(columns[side], design)));
        let mut test = design.test_columns(columns, sides);
        test.effective_rows *= both.rows() as f64 / columns[0].rows() as f64;
        work(test, sides)
    }
}

/// A pair may be tested without some of them.
fn parts(structure: &Rows) -> usize {
    usize::from(structure.are_ordered())
        + structure.groups.len()
        + usize::from(structure.places.is_some())
}

fn is_rare(column: &Column<'_>) -> bool {
    let ranking = column.ranking();
    let others = column.rows() - ranking.group_at(column.rows() / 2).len();
    others * MAX_ROWS < RARE_ROWS * column.rows()
}
