//! One column while it is read.
//!
//! A cell that is plainly what the head of its column was becomes a number at once. Any other is
//! kept as text, each distinct one once, until the whole column can be judged.

use indexmap::IndexSet;

use crate::Decimal;
use crate::typing::time::DateFormat;

/// What a distinct text costs beside its bytes.
const TEXT_OVERHEAD: usize = 56;

/// Which cells are read at once.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Quick {
    Nothing,
    /// Without a decimal mark, only those that no mark could change.
    Numbers(Option<Decimal>),
    Times(DateFormat),
}

/// A number for each row.
#[derive(Clone, Debug)]
pub(crate) enum Slots {
    Integers(Vec<i64>),
    Floats(Vec<f64>),
}

impl Slots {
    pub(crate) fn floats(&mut self) -> &mut Vec<f64> {
        if let Self::Integers(integers) = self {
            *self = Self::Floats(
                std::mem::take(integers).into_iter().map(|value| value as f64).collect(),
            );
        }
        match self {
            Self::Floats(floats) => floats,
            Self::Integers(_) => unreachable!("they were just converted"),
        }
    }

    pub(crate) fn resize(&mut self, rows: usize) {
        match self {
            Self::Integers(integers) => integers.resize(rows, 0),
            Self::Floats(floats) => floats.resize(rows, 0.0),
        }
    }
}

/// A cell that is kept as text.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Kept {
    pub(crate) row: u32,
    /// Its place among the distinct texts.
    pub(crate) text: u32,
}

#[derive(Clone, Debug)]
pub(crate) struct Cells {
    pub(crate) quick: Quick,
    pub(crate) rows: usize,
    /// Zero for a kept cell, and empty if nothing is read at once.
    pub(crate) slots: Slots,
    pub(crate) texts: IndexSet<Box<str>, foldhash::fast::RandomState>,
    pub(crate) kept: Vec<Kept>,
    text_bytes: usize,
}

impl Cells {
    pub(crate) fn new(quick: Quick) -> Self {
        Self {
            quick,
            rows: 0,
            slots: Slots::Integers(Vec::new()),
            texts: IndexSet::default(),
            kept: Vec::new(),
            text_bytes: 0,
        }
    }

    #[inline]
    pub(crate) fn push(&mut self, cell: &str) {
        if self.push_quickly(cell).is_none() {
            let text = self.intern(cell);
            self.kept.push(Kept { row: self.rows as u32, text });
            if self.quick != Quick::Nothing {
                self.slots.resize(self.rows + 1);
            }
        }
        self.rows += 1;
    }

    #[inline]
    fn push_quickly(&mut self, cell: &str) -> Option<()> {
        match (self.quick, &mut self.slots) {
            (Quick::Numbers(mark), Slots::Floats(floats)) => {
                floats.push(Decimal::quick_float(mark, cell)?)
            }
            (Quick::Numbers(mark), Slots::Integers(integers)) => {
                match Decimal::quick_integer(mark, cell) {
                    Some(integer) => integers.push(integer),
                    // A whole number that is too long, or has a leading zero, must keep its digits.
                    None if cell.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-') => {
                        return None;
                    }
                    None => {
                        let float = Decimal::quick_float(mark, cell)?;
                        self.slots.floats().push(float);
                    }
                }
            }
            (Quick::Times(format), Slots::Integers(ticks)) => {
                // A time with another offset stays text, which shows when the clocks change.
                let moment =
                    format.moment(cell).filter(|own| own.offset == format.offset.unwrap_or(0))?;
                ticks.push(moment.nanoseconds.try_into().ok()?)
            }
            _ => return None,
        }
        Some(())
    }

    /// Adds a cell by its place among the distinct texts, to a column in which nothing is read at once.
    #[inline]
    pub(crate) fn push_interned(&mut self, text: u32) {
        self.kept.push(Kept { row: self.rows as u32, text });
        self.rows += 1;
    }

    /// The place of a text among the distinct ones.
    pub(crate) fn intern(&mut self, text: &str) -> u32 {
        self.texts.get_index_of(text).unwrap_or_else(|| {
            self.text_bytes += text.len() + TEXT_OVERHEAD;
            self.texts.insert_full(text.into()).0
        }) as u32
    }

    /// Takes in the rows that follow these.
    pub(crate) fn append(&mut self, mut other: Self) {
        match (&mut self.slots, &mut other.slots) {
            (Slots::Integers(own), Slots::Integers(more)) => own.append(more),
            (own, more) => own.floats().append(more.floats()),
        }
        let places: Vec<u32> = other.texts.iter().map(|text| self.intern(text)).collect();
        let moved = |kept: &Kept| Kept {
            row: self.rows as u32 + kept.row,
            text: places[kept.text as usize],
        };
        self.kept.extend(other.kept.iter().map(moved));
        self.rows += other.rows;
    }

    /// Makes room for this number of rows in all, since a column that grows is copied whole.
    pub(crate) fn reserve(&mut self, rows: usize) {
        let more = if self.quick == Quick::Nothing { 0 } else { rows.saturating_sub(self.rows) };
        match &mut self.slots {
            Slots::Integers(integers) => integers.reserve_exact(more),
            Slots::Floats(floats) => floats.reserve_exact(more),
        }
    }

    pub(crate) fn truncate(&mut self, rows: usize) {
        self.rows = rows;
        self.kept.truncate(self.kept.partition_point(|kept| (kept.row as usize) < rows));
        if self.quick != Quick::Nothing {
            self.slots.resize(rows);
        }
    }

    /// The number of cells that were read at once.
    pub(crate) fn quick_count(&self) -> usize {
        self.rows - self.kept.len()
    }

    /// How often each distinct text occurs.
    pub(crate) fn counts(&self) -> Vec<usize> {
        let mut counts = vec![0; self.texts.len()];
        self.kept.iter().for_each(|kept| counts[kept.text as usize] += 1);
        counts
    }

    pub(crate) fn is_blank(&self) -> bool {
        self.quick_count() == 0
            && self.kept.iter().all(|kept| self.texts[kept.text as usize].is_empty())
    }

    pub(crate) fn memory(&self) -> usize {
        let slots = if self.quick == Quick::Nothing { 0 } else { self.rows };
        8 * (slots + self.kept.len()) + self.text_bytes
    }

    /// Whether the cells have at most `count` different values.
    pub(crate) fn has_at_most(&self, count: usize) -> bool {
        let mut distinct = std::collections::HashSet::new();
        let is_few = |bits: u64| {
            distinct.insert(bits);
            // A kept cell has a slot of zero.
            distinct.len() + self.texts.len() <= count + 1
        };
        self.texts.len() <= count
            && match &self.slots {
                Slots::Integers(integers) => {
                    integers.iter().map(|whole| whole.cast_unsigned()).all(is_few)
                }
                Slots::Floats(floats) => floats.iter().map(|value| value.to_bits()).all(is_few),
            }
    }

    /// The same cells, all as text: for a column whose head did not show that it holds words.
    pub(crate) fn into_text(self) -> Self {
        if self.quick_count() == 0 {
            return self;
        }
        let mut all = Self::new(Quick::Nothing);
        let mut kept = self.kept.iter().peekable();
        for row in 0..self.rows {
            match (kept.next_if(|kept| kept.row as usize == row), &self.slots) {
                (Some(kept), _) => all.push(&self.texts[kept.text as usize]),
                (None, Slots::Integers(integers)) => all.push(&integers[row].to_string()),
                (None, Slots::Floats(floats)) => all.push(&floats[row].to_string()),
            }
        }
        all
    }
}
