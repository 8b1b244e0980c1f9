//! How the rows relate to each other, and so which arrangements of them are equally likely.

use std::sync::Arc;

use crate::Random;

/// Groups are exchanged with at least this many others of like size.
const STRATUM: usize = 8;

/// How the rows of a [`Sample`](crate::Sample) relate to each other. It changes p-values, not
/// scores.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Structure {
    /// Each row is a separate observation.
    #[default]
    Independent,
    /// The rows are a time series. Tests shift one side against the other, around the end, which
    /// keeps the memory of each. That assumes no trend.
    Ordered,
    /// Rows with one code belong together, as the visits of one patient do. Tests give each group
    /// the values of another of like size, in their order.
    Grouped(Arc<[u32]>),
}

impl Structure {
    /// The assumption in words, or nothing for the usual one.
    pub fn note(&self) -> &'static str {
        match self {
            Self::Independent => "",
            Self::Ordered => "rows taken as ordered",
            Self::Grouped(_) => "rows taken as grouped",
        }
    }
}

/// Draws, for each row, the row whose values it gets.
pub(crate) enum Arranger {
    /// The rows in their canonical order, so that a draw pairs the same values wherever they stand.
    Permute(Vec<u32>),
    Shift(usize),
    /// The rows of each group, in strata of like size.
    Exchange(Vec<Vec<Vec<u32>>>, usize),
}

impl Arranger {
    pub(crate) fn new(sample: &crate::Sample<'_>) -> Self {
        let codes = match sample.structure() {
            Structure::Independent => return Self::Permute(sample.canonical_rows()),
            Structure::Ordered => return Self::Shift(sample.rows()),
            Structure::Grouped(codes) => codes,
        };
        let mut rows: Vec<u32> = (0..codes.len() as u32).collect();
        rows.sort_by_key(|&row| codes[row as usize]);
        let mut groups: Vec<Vec<u32>> =
            rows.chunk_by(|&a, &b| codes[a as usize] == codes[b as usize]).map(Vec::from).collect();
        groups.sort_by_key(Vec::len);
        let mut strata = Vec::<Vec<Vec<u32>>>::new();
        let mut left = groups.len();
        for group in groups {
            match strata.last_mut() {
                Some(open)
                    if open.len() < STRATUM
                        || left < STRATUM
                        || open[open.len() - 1].len() == group.len() =>
                {
                    open.push(group)
                }
                _ => strata.push(vec![group]),
            }
            left -= 1;
        }
        Self::Exchange(strata, codes.len())
    }

    /// Whether every draw takes each row once, so that ranks and summaries stay valid.
    pub(crate) fn permutes(&self) -> bool {
        !matches!(self, Self::Exchange(..))
    }

    pub(crate) fn draw(&self, random: &mut Random) -> Vec<u32> {
        match self {
            Self::Permute(canonical) => {
                let mut sources = canonical.clone();
                let mut rows = vec![0; canonical.len()];
                random.shuffle(&mut sources);
                canonical
                    .iter()
                    .zip(sources)
                    .for_each(|(&target, source)| rows[target as usize] = source);
                rows
            }
            Self::Shift(rows) => {
                let shift = random.up_to(rows - 1) as u32;
                (shift..*rows as u32).chain(0..shift).collect()
            }
            Self::Exchange(strata, rows) => {
                let mut rows = vec![0; *rows];
                for stratum in strata {
                    let mut sources: Vec<&Vec<u32>> = stratum.iter().collect();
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
