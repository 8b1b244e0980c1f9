//! What a study says beside its results, and how it names an option.

use std::fmt::Display;

use depmeter_sample::{Error, Unusable};
use depmeter_table::{self as table, Note, listed};

/// Something that a reader of the results should know.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Remark {
    /// These columns were left out.
    SetAside(Vec<SetAside>),
    /// This column cannot be read, and was left out.
    Unreadable(table::Error),
    /// The reader made this guess about some columns.
    Read {
        /// The guess.
        note: Note,
        /// The names of the columns.
        columns: Vec<String>,
    },
    /// The rows were found not to be independent, and are taken as this says.
    Rows(String),
    /// So many pairs have a score and no p-value.
    Untested(u64),
    /// Nothing passed this false discovery rate.
    NoDiscovery(f64),
    /// Too few permutations were drawn for any pair to pass a false discovery rate.
    Unreachable {
        /// The rate.
        rate: f64,
        /// The number of pairs.
        pairs: u64,
    },
    /// A selection ended because no column passed its level.
    NothingAdds {
        /// The level.
        level: f64,
        /// How many columns were chosen before.
        chosen: usize,
    },
    /// A search was ended by its budget or its callback, after so many sets.
    StoppedEarly(usize),
    /// So many direct links were tried with only the likeliest sets of other columns.
    NotExhausted(usize),
    /// From this size on, a search did not try every set.
    NotAllTried(usize),
    /// More triples looked like discoveries than a search could test.
    Crowded,
    /// The gaps in these columns tell the target.
    Leak(Vec<String>),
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
            Self::Unreadable(error) => format!("set aside, since {error}"),
            Self::Read { note, columns } => {
                let other_way = match note {
                    Note::Gap(value) => spelling.option("keep", value),
                    Note::Suspect(value) => spelling.option("na", value),
                    Note::Word(word) => spelling.text_option("na", word),
                    _ => spelling.text_option("numeric", &columns[0]),
                };
                format!("{note} in {} ({other_way} changes that)", listed(columns))
            }
            Self::Rows(taken) => {
                let option =
                    if spelling == Spelling::Flags { "--independent" } else { "independent=True" };
                format!("{taken}, since they resemble each other ({option} changes that)")
            }
            Self::Unreachable { rate, pairs } => format!(
                "So few permutations cannot reach a false discovery rate of {rate}; pass {}",
                spelling.option("permutations", (2.0 * *pairs as f64 / rate).ceil())
            ),
            Self::Untested(pairs) => format!(
                "{pairs} pairs have no p-value, since permuting them is slow; for them pass {}",
                spelling.option("permutations", 999)
            ),
            Self::NoDiscovery(rate) => format!("No discovery at a false discovery rate of {rate}"),
            Self::NothingAdds { level, chosen } => {
                let further = if *chosen == 0 { "" } else { "further " };
                format!("No {further}column adds anything at level {level}")
            }
            Self::StoppedEarly(sets) => format!("Stopped early, after testing {sets} of the sets"),
            Self::NotExhausted(links) => format!(
                "{links} of the links were tried with only the likeliest sets of other columns"
            ),
            Self::Crowded => "So many triples look real that only the likeliest were tested".into(),
            Self::Leak(columns) => format!(
                "The gaps in {} tell the target; that is a leak if they were filled in after it",
                listed(columns)
            ),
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
        let value = value.to_string();
        match self {
            Self::Flags if value.starts_with('-') => format!("--{name}={value}"),
            Self::Flags => format!("--{name} {value}"),
            Self::Keywords => format!("{}={value}", name.replace('-', "_")),
        }
    }

    /// A word as a shell takes it, in quotes if it would be split or expanded.
    pub fn quoted(word: &str) -> String {
        let is_plain = word.chars().all(|c| c.is_alphanumeric() || "_-./,".contains(c));
        if is_plain && !word.is_empty() {
            word.to_owned()
        } else {
            format!("'{}'", word.replace('\'', "'\\''"))
        }
    }

    pub(crate) fn text_option(self, name: &str, text: &str) -> String {
        match self {
            Self::Flags => self.option(name, Self::quoted(text)),
            Self::Keywords => self.option(name, format_args!("{text:?}")),
        }
    }

    fn name(self, name: &str) -> String {
        match self {
            Self::Flags => format!("--{name}"),
            Self::Keywords => format!("`{name}`"),
        }
    }

    /// An error of reading, with what gets past it.
    pub fn explain(self, error: table::Error) -> Error {
        let either = |name: &str, first: &str, second: &str| {
            format!("pass {} or {}", self.text_option(name, first), self.text_option(name, second))
        };
        let mend = match &error {
            table::Error::Ragged { .. } => format!(
                "complete the row, or quote any cell that holds the separator; if the header or the \
                 separator was misread, pass {} or {}",
                self.name("skip"),
                self.name("separator")
            ),
            table::Error::Stray { .. } => format!(
                "correct it, give it to {} if it means missing, or give the column to {}",
                self.name("na"),
                self.name("categorical")
            ),
            table::Error::AmbiguousNumber { .. } => either("decimal", "point", "comma"),
            table::Error::AmbiguousDate { .. } => {
                either("dates", "day-first", "month-first") + ", or year-first"
            }
            table::Error::MixedUnits { .. } | table::Error::UnknownForm { .. } => {
                format!("convert it, or give the column to {}", self.name("categorical"))
            }
            table::Error::NotText { .. } => {
                format!("save it as CSV in UTF-8, or pass {}", self.name("encoding"))
            }
            table::Error::TooLarge { what: "cells" | "bytes", .. } => {
                format!("read a part of it with {}", self.option("sample", 1_000_000))
            }
            table::Error::WhichTable { .. } => format!("name one with {}", self.name("sheet")),
            _ => return error.into(),
        };
        Error::table(format!("{error}; {mend}"))
    }
}
