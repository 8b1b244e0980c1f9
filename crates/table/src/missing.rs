//! The spellings of a missing value.

/// Missing in any column, in any case.
const ALWAYS: [&str; 19] = [
    "", "?", "na", "n/a", "n.a.", "<na>", "nan", "-nan", "nat", "null", "\\n", "#n/a", "#na",
    "#null!", "#num!", "#ref!", "#name?", "#div/0!", "#value!",
];

/// Missing among numbers and dates. Among text they may well be a category.
const AMONG_NUMBERS: [&str; 11] =
    ["-", "--", "–", "—", ".", "..", "...", "none", "nil", "missing", "undefined"];

#[derive(Clone, Debug, Default)]
pub(crate) struct Missing {
    tokens: Vec<String>,
    numbers: Vec<f64>,
}

impl Missing {
    pub(crate) fn add(&mut self, token: &str) {
        self.tokens.push(token.trim().to_owned());
        self.numbers.extend(token.trim().replace(',', ".").parse::<f64>());
    }

    pub(crate) fn in_text(&self, cell: &str) -> bool {
        self.tokens.iter().any(|token| token == cell) || is_among(&ALWAYS, cell)
    }

    pub(crate) fn in_numbers(&self, cell: &str) -> bool {
        self.in_text(cell) || is_among(&AMONG_NUMBERS, cell)
    }

    /// The number, or NaN if it stands for a missing value.
    pub(crate) fn float(&self, number: f64) -> f64 {
        if self.numbers.contains(&number) { f64::NAN } else { number }
    }

    pub(crate) fn is_whole_number(&self, number: i128) -> bool {
        !self.numbers.is_empty() && self.numbers.contains(&(number as f64))
    }
}

fn is_among(spellings: &[&str], cell: &str) -> bool {
    !cell.as_bytes().last().is_some_and(u8::is_ascii_digit)
        && spellings.iter().any(|spelling| spelling.eq_ignore_ascii_case(cell))
}
