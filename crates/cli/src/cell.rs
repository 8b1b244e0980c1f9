//! One value of a result, as each format writes it.

use serde_json::Value;

pub(crate) enum Cell {
    Text(String),
    Count(usize),
    /// A score or a probability, unless it is undefined.
    Number(Option<f64>),
}

impl Cell {
    pub(crate) fn text(text: impl ToString) -> Self {
        Self::Text(text.to_string())
    }

    pub(crate) fn for_people(&self) -> String {
        match *self {
            Self::Text(ref text) => printable(text),
            Self::Count(count) => count.to_string(),
            Self::Number(None) => "-".to_owned(),
            Self::Number(Some(number)) if number > 0.0 && number < 1e-300 => "<1e-300".to_owned(),
            Self::Number(Some(number)) if number != 0.0 && number.abs() < 0.001 => {
                format!("{number:.1e}")
            }
            Self::Number(Some(number)) => format!("{number:.4}"),
        }
    }

    pub(crate) fn for_csv(&self) -> String {
        match self {
            // A spreadsheet would run such text as a formula.
            Self::Text(text) if text.starts_with(['=', '+', '-', '@', '\t', '\r']) => {
                format!("'{text}")
            }
            Self::Text(text) => text.clone(),
            Self::Number(None) => String::new(),
            number => number.for_json().to_string(),
        }
    }

    pub(crate) fn for_json(&self) -> Value {
        match *self {
            Self::Text(ref text) => text.as_str().into(),
            Self::Count(count) => count.into(),
            Self::Number(number) => number.into(),
        }
    }
}

/// Text without the control characters that a terminal would obey.
pub(crate) fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}
