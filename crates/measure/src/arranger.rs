//! The arrangements of the rows that are equally likely, given how they relate to each other.

use crate::{Random, Sample};

/// Groups are exchanged with at least this many others of like size.
const STRATUM: usize = 8;

/// The rows of one group.
type Group = Vec<u32>;

/// Draws, for each row, the row whose values it gets.
pub(crate) enum Arranger {
    /// The rows in their canonical order, so that a draw pairs the same values wherever they stand.
    Permute {
        canonical: Vec<u32>,
    },
    Shift {
        rows: usize,
    },
    Exchange {
        strata: Vec<Vec<Group>>,
        rows: usize,
    },
}

impl Arranger {
    pub(crate) fn new(sample: &Sample<'_>) -> Self {
        let rows = sample.rows();
        match sample.structure().units() {
            Some(codes) => Self::Exchange { strata: strata(codes), rows },
            None if sample.structure().are_ordered() => Self::Shift { rows },
            None => Self::Permute { canonical: sample.canonical_rows() },
        }
    }

    /// Whether every draw takes each row once, so that ranks and summaries stay valid.
    pub(crate) fn permutes(&self) -> bool {
        !matches!(self, Self::Exchange { .. })
    }

    pub(crate) fn draw(&self, random: &mut Random) -> Vec<u32> {
        match self {
            Self::Permute { canonical } => {
                let mut sources = canonical.clone();
                let mut rows = vec![0; canonical.len()];
                random.shuffle(&mut sources);
                for (&target, source) in canonical.iter().zip(sources) {
                    rows[target as usize] = source;
                }
                rows
            }
            Self::Shift { rows } => {
                let shift = random.up_to(rows - 1) as u32;
                (shift..*rows as u32).chain(0..shift).collect()
            }
            Self::Exchange { strata, rows } => {
                let mut rows = vec![0; *rows];
                for stratum in strata {
                    let mut sources: Vec<&Group> = stratum.iter().collect();
                    random.shuffle(&mut sources);
                    // A group of another size is stretched to fit, so that no boundary moves.
                    for (group, source) in stratum.iter().zip(sources) {
                        for (index, &row) in group.iter().enumerate() {
                            rows[row as usize] =
                                source[(2 * index + 1) * source.len() / (2 * group.len())];
                        }
                    }
                }
                rows
            }
        }
    }
}

/// The groups, in strata of like size. Groups of one size are never parted.
fn strata(codes: &[u32]) -> Vec<Vec<Group>> {
    let mut rows: Vec<u32> = (0..codes.len() as u32).collect();
    rows.sort_by_key(|&row| codes[row as usize]);
    let mut groups: Vec<Group> =
        rows.chunk_by(|&a, &b| codes[a as usize] == codes[b as usize]).map(Vec::from).collect();
    groups.sort_by_key(Vec::len);
    let mut strata = Vec::new();
    let mut open: Vec<Group> = Vec::new();
    for (left, group) in (1..=groups.len()).rev().zip(groups) {
        if open.len() >= STRATUM && left >= STRATUM && open[open.len() - 1].len() < group.len() {
            strata.push(std::mem::take(&mut open));
        }
        open.push(group);
    }
    strata.push(open);
    strata
}
