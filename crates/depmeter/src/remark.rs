//! What a study says beside its results, and how it names an option.

use std::fmt::Display;

use depmeter_sample::{Error, Unusable};
use depmeter_table::{self as table, listed};

/// Something that a reader of the results should know.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Remark {
    /// These columns were left out.
    SetAside(Vec<SetAside>),
    /// So many pairs have a score and no p-value.
    Untested(u64),
    /// No pair passed this false discovery rate.
    NoDiscovery(f64),
    /// A selection ended because no column passed its level.
    NothingAdds {
        /// The level.
        level: f64,
        /// How many columns were chosen before.
        chosen: usize,
    },
    /// A search was ended by its budget or its callback, after so many sets.
    StoppedEarly(usize),
    /// From this size on, a search did not try every set.
    NotAllTried(usize),
}

/// A column that was left out.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SetAside {
    /// Its name.
    pub column: String,
    /// Why.
    pub reason: Unusable,
}

impl Remark {
    /// The remark in words, without a final stop.
    pub fn describe(&self, spelling: Spelling) -> String {
        match self {
            Self::SetAside(columns) => {
                let describe = |aside: &SetAside| format!("{} ({})", aside.column, aside.reason);
                format!("set aside {}", listed(&columns.iter().map(describe).collect::<Vec<_>>()))
            }
            Self::Untested(pairs) => format!(
                "{pairs} pairs have no p-value, since permuting them is slow; for them pass {}",
                spelling.option("permutations", 999)
            ),
            Self::NoDiscovery(rate) => format!("No such pair at a false discovery rate of {rate}"),
            Self::NothingAdds { level, chosen } => {
                let further = if *chosen == 0 { "" } else { "further " };
                format!("No {further}column adds anything at level {level}")
            }
            Self::StoppedEarly(sets) => format!("Stopped early; these are the best of {sets} sets"),
            Self::NotAllTried(size) => format!(
                "Sets of {size} or more columns were grown from the best smaller ones, not all \
                 tried"
            ),
        }
    }
}

/// How a message names the option that would mend something.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Spelling {
    /// As on the command line: `--permutations 999`.
    Flags,
    /// As in a call: `permutations=999`.
    #[default]
    Keywords,
}

impl Spelling {
    pub(crate) fn option(self, name: &str, value: impl Display) -> String {
        match self {
            Self::Flags => format!("--{name} {value}"),
            Self::Keywords => format!("{name}={value}"),
        }
    }

    /// An error of reading, with what gets past it.
    pub fn explain(self, error: table::Error) -> Error {
        let mend = match (&error, self) {
            (table::Error::Ragged { .. }, _) => {
                "complete the row, or quote any cell that holds the separator"
            }
            (table::Error::Stray { .. }, Self::Flags) => {
                "correct it, give it to --na if it means missing, or give the column to \
                 --categorical"
            }
            (table::Error::AmbiguousNumber { .. }, Self::Flags) => {
                "pass --decimal point or --decimal comma"
            }
            (table::Error::AmbiguousDate { .. }, Self::Flags) => {
                "pass --dates day-first or --dates month-first"
            }
            (table::Error::Nested { .. }, Self::Flags) => "name the other columns with -c",
            (
                table::Error::Stray { .. }
                | table::Error::AmbiguousNumber { .. }
                | table::Error::AmbiguousDate { .. },
                Self::Keywords,
            ) => "convert the column to numbers, dates or a categorical type",
            _ => return error.into(),
        };
        Error::table(format!("{error}; {mend}"))
    }
}
