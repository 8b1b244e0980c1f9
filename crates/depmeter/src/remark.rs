//! What a study says beside its results, and how it names an option.

use std::fmt::Display;

use depmeter_names::Unusable;
use depmeter_sample::Error;
use depmeter_table::{self as table, Note, listed};

use crate::Verdict;

/// A remark gives the reasons for this many leaks.
const LEAKS_SHOWN: usize = 6;

/// Something that a reader of the results should know.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Remark {
    /// These columns were left out.
    SetAside(Vec<SetAside>),
    /// This column cannot be read, and was left out.
    Unreadable(table::Error),
    /// This column has stray cells but few values, and was taken as categories.
    AsCategories(table::Error),
    /// The text was taken to have this legacy encoding.
    Encoding(&'static str),
    /// The reader made this guess about some columns.
    Read {
        /// The guess.
        note: Note,
        /// The names of the columns.
        columns: Vec<String>,
    },
    /// The rows were found to relate as this says, and that changed a verdict.
    Rows(String),
    /// Neighbouring rows are alike in these columns, and no clock says whether they are a series.
    MayBeSeries(Vec<String>),
    /// This column names the rows or their units, and so was no candidate of a selection.
    NamesRows(String),
    /// This many pairs have a score and no p-value.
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
    /// The rows are worth only this many independent ones, which is too few to show a link.
    FewRows(usize),
    /// A search was ended by its budget or its callback, after this many sets.
    StoppedEarly(usize),
    /// The longest lag that was tried.
    Reach {
        /// In steps of the clock, or in rows.
        steps: usize,
        /// In time, if there is a clock.
        delay: String,
    },
    /// From this size on, a search did not try every set.
    NotAllTried(usize),
    /// More triples looked like discoveries than a search could test.
    Crowded,
    /// These columns tell the target so well that they may have been recorded after it.
    Leak {
        /// Its name.
        target: String,
        /// The columns, with their stand-ins last.
        suspects: Vec<Suspect>,
    },
    /// No column is predicted by another with this score.
    NothingRedundant(f64),
    /// These columns say when each row was seen, so two tables were not compared in them.
    ClockNotCompared(Vec<String>),
    /// How far two tables differ in all.
    Verdict(Verdict),
    /// The difference between the segments could not be tested for this many pairs.
    NotCompared(usize),
    /// The gaps in each of these columns go with the values of another.
    TellingGaps(Vec<[String; 2]>),
    /// Some columns add up to a constant, and so must be linked.
    ConstantSum {
        /// Their names.
        columns: Vec<String>,
        /// The sum.
        total: f64,
    },
    /// The table is a cross of categories, and this column may count its rows.
    MayBeCounts(String),
    /// The sampling weights are so unequal that the rows tell no more than this many of equal weight would.
    UnequalWeights(usize),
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

/// A column that may be a leak.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Suspect {
    /// Its name.
    pub column: String,
    /// Its place in [`Findings::names`](crate::Findings::names).
    pub place: usize,
    /// What makes it suspect, in words.
    pub reason: String,
}

impl Remark {
    /// Whether it says that some column was left out.
    pub(crate) fn sets_aside(&self) -> bool {
        matches!(self, Self::SetAside(_) | Self::Unreadable(_) | Self::ClockNotCompared(_))
    }

    /// The remark in words, without a final stop.
    pub fn describe(&self, spelling: Spelling) -> String {
        match self {
            Self::SetAside(columns) => {
                let describe = |aside: &SetAside| format!("{} ({})", aside.column, aside.reason);
                format!("set aside {}", listed(&columns.iter().map(describe).collect::<Vec<_>>()))
            }
            Self::Unreadable(error) => match spelling.mend(error) {
                Some(mend) => format!("set aside, since {error} ({mend})"),
                None => format!("set aside, since {error}"),
            },
            Self::AsCategories(error) => format!(
                "read as categories, since {error} (give that to {} if it means missing, or rank the values with {})",
                spelling.name("na"),
                spelling.name("order")
            ),
            Self::Encoding(guess) => format!(
                "the encoding is a guess, {guess} (if names look garbled, pass another, such as {})",
                spelling.text_option(
                    "encoding",
                    if *guess == "windows-1250" { "windows-1252" } else { "windows-1250" }
                )
            ),
            Self::Read { note, columns } => {
                let other_way = match note {
                    Note::Gap(value) => spelling.option("keep", value),
                    Note::Suspect(value) => spelling.option("na", value),
                    Note::Word(word) => spelling.text_option("na", word),
                    Note::MaybeWord(word) => spelling.text_option("keep", word),
                    _ => spelling.text_option("numeric", &columns[0]),
                };
                format!("{note} in {} ({other_way} changes that)", listed(columns))
            }
            Self::Rows(found) => {
                format!(
                    "the rows are not independent, so the p-values allow for {found} ({} ignores that)",
                    spelling.switch("independent")
                )
            }
            Self::MayBeSeries(columns) => format!(
                "neighbouring rows are alike in {}; if their order is that of time, pass {}",
                listed(columns),
                spelling.switch("ordered")
            ),
            Self::NamesRows(column) => {
                format!("`{column}` is no candidate, since it only names the rows or their units")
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
            Self::FewRows(rows) => format!(
                "The rows are worth about {rows} independent ones, so only a very strong link could show"
            ),
            Self::StoppedEarly(sets) => format!("Stopped early, after testing {sets} of the sets"),
            Self::Reach { steps, delay } => {
                let reach = if delay.is_empty() {
                    format!("{steps} rows")
                } else if *delay == steps.to_string() {
                    format!("{steps} steps")
                } else {
                    format!("{steps} steps ({delay})")
                };
                format!(
                    "Lags of up to {reach} were tried; {} changes that",
                    spelling.name("max-lag").replace("max-lag`", "max_lag`")
                )
            }
            Self::Crowded => "So many triples look real that only the likeliest were tested".into(),
            Self::Leak { target, suspects } => describe_leaks(target, suspects, spelling),
            Self::NothingRedundant(at) => {
                format!("No column predicts another with a score of {at} or more")
            }
            Self::ClockNotCompared(columns) => {
                format!(
                    "The times in {} were not compared, since they only date the rows",
                    listed(columns)
                )
            }
            Self::Verdict(verdict) => verdict.to_string(),
            Self::NotCompared(pairs) => format!(
                "For {pairs} pairs the difference has no test; leave out {} to see why",
                spelling.name("fdr")
            ),
            Self::TellingGaps(pairs) => {
                let pairs = Vec::from_iter(
                    pairs.iter().map(|[gaps, other]| format!("{gaps} (with {other})")),
                );
                format!(
                    "The gaps in these columns go with other columns: {}; {} lists them as rows",
                    listed(&pairs),
                    spelling.name("target")
                )
            }
            Self::ConstantSum { columns, total } => {
                let total = rounded(*total);
                format!("{} add up to {total}, which by itself links them", listed(columns))
            }
            Self::MayBeCounts(column) => {
                format!(
                    "each row is one cell of a cross of categories; if `{column}` counts them, pass {}",
                    spelling.text_option("counts", column)
                )
            }
            Self::UnequalWeights(rows) => {
                format!("the weights are very unequal, and leave about {rows} effective rows")
            }
            Self::NotAllTried(size) => format!(
                "Sets of {size} or more columns were grown from the best smaller ones, not all \
                 tried"
            ),
        }
    }
}

fn describe_leaks(target: &str, suspects: &[Suspect], spelling: Spelling) -> String {
    let mut text = String::new();
    for Suspect { column, reason, .. } in suspects.iter().take(LEAKS_SHOWN) {
        text += &format!("`{column}` may be a leak: {reason}. ");
    }
    if let more @ 1.. = suspects.len().saturating_sub(LEAKS_SHOWN) {
        text += &format!("So may {more} more. ");
    }
    let names = Vec::from_iter(suspects.iter().map(|suspect| suspect.column.as_str()));
    let subject = if names.len() == 1 { "it is" } else { "they are" };
    format!(
        "{text}If {subject} recorded after `{target}`, pass {}",
        spelling.list_option("exclude", &names)
    )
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

    fn list_option(self, name: &str, texts: &[&str]) -> String {
        match self {
            Self::Flags => self.text_option(name, &texts.join(",")),
            Self::Keywords => self.option(name, format_args!("{texts:?}")),
        }
    }

    pub(crate) fn switch(self, name: &str) -> String {
        match self {
            Self::Flags => format!("--{name}"),
            Self::Keywords => format!("{name}=True"),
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
        match self.mend(&error) {
            Some(mend) => Error::table(format!("{error}; {mend}")),
            None => error.into(),
        }
    }

    fn mend(self, error: &table::Error) -> Option<String> {
        let either = |name: &str, first: &str, second: &str| {
            format!("pass {} or {}", self.text_option(name, first), self.text_option(name, second))
        };
        Some(match error {
            table::Error::Ragged { .. } => format!(
                "correct the row, or quote any cell that holds the separator; if the header or the \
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
            table::Error::Binary => format!(
                "save it as CSV or Parquet, or if it is text in UTF-16 pass {}",
                self.text_option("encoding", "utf-16")
            ),
            table::Error::NotText { .. } => {
                format!("save it as CSV in UTF-8, or pass {}", self.name("encoding"))
            }
            table::Error::TooLarge { what: "cells" | "bytes", .. } | table::Error::OutOfMemory => {
                format!("read a part of it with {}", self.option("sample", 1_000_000))
            }
            table::Error::WhichTable { .. } => format!("name one with {}", self.name("sheet")),
            _ => return None,
        })
    }
}

/// To three digits, as a message shows a number.
pub(crate) fn rounded(value: f64) -> f64 {
    format!("{value:.2e}").parse().unwrap_or(value)
}
