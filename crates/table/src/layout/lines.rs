//! Which line of its file each row stands on.

/// The line of each row, stored only where it does not follow from the row before.
#[derive(Default)]
pub(crate) struct Lines {
    jumps: Vec<Jump>,
    pub(crate) rows: usize,
}

struct Jump {
    row: usize,
    line: u64,
}

impl Lines {
    pub(crate) fn of_rows(lines: impl Iterator<Item = u64>) -> Self {
        let mut all = Self::default();
        lines.for_each(|line| all.push(line));
        all
    }

    #[inline]
    pub(crate) fn push(&mut self, line: u64) {
        if self.jumps.last().is_none_or(|jump| jump.line + (self.rows - jump.row) as u64 != line) {
            self.jumps.push(Jump { row: self.rows, line });
        }
        self.rows += 1;
    }

    /// Takes in the rows that follow these.
    pub(crate) fn append(&mut self, other: &Self) {
        let moved = |jump: &Jump| Jump { row: self.rows + jump.row, ..*jump };
        self.jumps.extend(other.jumps.iter().map(moved));
        self.rows += other.rows;
    }

    pub(crate) fn memory(&self) -> usize {
        self.jumps.len() * size_of::<Jump>()
    }

    pub(crate) fn of(&self, row: usize) -> u64 {
        let before = &self.jumps[..self.jumps.partition_point(|jump| jump.row <= row)];
        before.last().map_or(row as u64 + 1, |jump| jump.line + (row - jump.row) as u64)
    }
}
