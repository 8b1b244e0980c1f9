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
    named: Tokens,
    kept: Tokens,
}

/// What the user has given, as text and as far as possible as numbers.
#[derive(Clone, Debug, Default)]
struct Tokens {
    texts: Vec<String>,
    numbers: Vec<f64>,
}

impl Tokens {
    fn add(&mut self, token: &str) {
        self.texts.push(token.trim().to_owned());
        self.numbers.extend(token.trim().replace(',', ".").replace('−', "-").parse::<f64>());
    }

    fn has(&self, cell: &str) -> bool {
        self.texts.iter().any(|text| text == cell)
    }

    /// A file of 32-bit floats holds the nearest of those.
    fn has_number(&self, value: f64) -> bool {
        self.numbers.iter().any(|&number| number == value || f64::from(number as f32) == value)
    }
}

impl Missing {
    pub(crate) fn add(&mut self, token: &str) {
        self.named.add(token);
    }

    pub(crate) fn keep(&mut self, token: &str) {
        self.kept.add(token);
    }

    pub(crate) fn is_named(&self, cell: &str) -> bool {
        self.named.has(cell)
    }

    pub(crate) fn is_kept(&self, cell: &str) -> bool {
        self.kept.has(cell)
    }

    pub(crate) fn in_text(&self, cell: &str) -> bool {
        self.is_named(cell) || is_among(&ALWAYS, cell) && !self.is_kept(cell)
    }

    /// A word that is kept as a category is still a gap among numbers.
    pub(crate) fn in_numbers(&self, cell: &str) -> bool {
        self.is_named(cell) || is_among(&ALWAYS, cell) || is_among(&AMONG_NUMBERS, cell)
    }

    pub(crate) fn has_numbers(&self) -> bool {
        !self.named.numbers.is_empty()
    }

    pub(crate) fn is_number(&self, value: f64) -> bool {
        self.named.has_number(value)
    }

    pub(crate) fn is_kept_number(&self, value: f64) -> bool {
        self.kept.has_number(value)
    }
}

fn is_among(spellings: &[&str], cell: &str) -> bool {
    !cell.as_bytes().last().is_some_and(u8::is_ascii_digit)
        && spellings.iter().any(|spelling| spelling.eq_ignore_ascii_case(cell))
}
