//! Columns that a question about a whole table leaves out.

use std::fmt;

use crate::Series;

/// Text with more labels than this, most of them used once, names rows rather than kinds.
const FEW_LABELS: usize = 10;

/// A name that ends in one of these words is that of an identifier or a code.
const IDENTIFIER_WORDS: [&str; 9] =
    ["id", "#", "uuid", "guid", "code", "zip", "zipcode", "postcode", "plz"];

/// So is one of these with `id` joined to it. `paid` and `valid` are not.
const OWNERS: [&str; 22] = [
    "row", "user", "customer", "cust", "client", "patient", "subject", "subj", "person",
    "employee", "emp", "student", "order", "product", "item", "record", "session", "account",
    "store", "site", "sample", "device",
];

/// Why a column has nothing to say about any other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Unusable {
    /// Every value is missing.
    Empty,
    /// It has a single value.
    Constant,
    /// It names or counts the rows.
    Identifier,
    /// It is the index of a frame.
    Index,
}

impl fmt::Display for Unusable {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Empty => "empty",
            Self::Constant => "constant",
            Self::Identifier => "identifier",
            Self::Index => "index",
        })
    }
}

impl Series<'_> {
    /// Why a question about a whole table should leave this column out, if it should.
    ///
    /// An identifier is text that seldom repeats, or distinct integers under a name such as `id`.
    pub fn unusable(&self) -> Option<Unusable> {
        let Ok(sample) = self.complete() else { return Some(Unusable::Empty) };
        let column = sample.column(0);
        if column.is_constant() {
            return Some(Unusable::Constant);
        }
        if self.is_index {
            return Some(Unusable::Index);
        }
        let is_identifier = if column.is_categorical() {
            column.ranking().distinct() > FEW_LABELS.max(column.rows() / 2)
        } else {
            self.is_whole()
                && !column.ranking().has_ties()
                && numbers_rows(self.name(), column.ranking().order().is_sorted())
        };
        is_identifier.then_some(Unusable::Identifier)
    }
}

/// Whether distinct whole numbers under this name are the names of rows.
fn numbers_rows(name: &str, is_sorted: bool) -> bool {
    let last_word = name_words(name).pop().unwrap_or_default();
    let is_unnamed =
        name == "column1" || name.starts_with("Unnamed: ") || name.starts_with("__index_level_");
    let is_counter = ["index", "row", "rownames", "no", "nr"].contains(&last_word.as_str());
    names_an_identifier(name) || (is_unnamed || is_counter) && is_sorted
}

/// The words of a name, in lower case.
///
/// ```
/// assert_eq!(depmeter_sample::name_words("CustomerID_old#"), ["customer", "id", "old", "#"]);
/// ```
pub fn name_words(name: &str) -> Vec<String> {
    let mut words = vec![String::new()];
    let mut before = ' ';
    for letter in name.chars() {
        if !letter.is_alphanumeric()
            || letter.is_uppercase() && before.is_lowercase()
            || before == '#'
        {
            words.push(String::new());
        }
        if let Some(word) = words.last_mut().filter(|_| letter.is_alphanumeric() || letter == '#') {
            word.extend(letter.to_lowercase());
        }
        before = letter;
    }
    words.retain(|word| !word.is_empty());
    words
}

/// Whether a column of this name holds names, even if they are written as numbers.
///
/// ```
/// use depmeter_sample::names_an_identifier;
///
/// assert!(["userID", "rowid", "subject#", "zip_code"].into_iter().all(names_an_identifier));
/// assert!(!["paid", "valid", "malic_acid", "# of rooms"].into_iter().any(names_an_identifier));
/// ```
pub fn names_an_identifier(name: &str) -> bool {
    let words = name_words(name);
    let Some(last) = words.last() else { return false };
    let is_owned = last.strip_suffix("id").is_some_and(|owner| OWNERS.contains(&owner));
    let is_amount = words.len() > 2 && words[words.len() - 2] == "of";
    (IDENTIFIER_WORDS.contains(&last.as_str()) || is_owned || words[0] == "id") && !is_amount
}
