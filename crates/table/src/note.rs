//! The guesses that a reader should know of.

use std::fmt;

/// A guess about one column that could change its results.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Note {
    /// This number was read as missing.
    Gap(f32),
    /// This number may stand for a gap, and was kept.
    Suspect(f32),
    /// This usual spelling of a gap was read as a category.
    Word(String),
    /// This usual spelling of a gap was read as one, though it may be a category.
    MaybeWord(String),
    /// Its numbers were read as categories.
    Codes,
    /// Its numbers, such as 20240315, were read as dates.
    Dates,
}

impl fmt::Display for Note {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Gap(value) => write!(formatter, "{value} read as missing"),
            Self::Suspect(value) => write!(formatter, "{value} kept, though it may mean missing"),
            Self::Word(word) => write!(formatter, "`{word}` read as a category"),
            Self::MaybeWord(word) => write!(formatter, "`{word}` read as missing"),
            Self::Codes => formatter.write_str("numbers read as categories"),
            Self::Dates => formatter.write_str("numbers read as dates"),
        }
    }
}
