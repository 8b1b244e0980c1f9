//! From text to categories.

use std::collections::HashMap;

use depmeter_sample::Series;
use unicode_normalization::UnicodeNormalization;

use crate::typing::cells::Cells;
use crate::typing::reading::{Place, Present, empty};

/// A spelling is a slip if the commonest of its word occurs this many times as often.
const SLIP: usize = 5;

/// In codes up to this length, such as the genotypes Aa and aa, case carries meaning.
const CODE_LENGTH: usize = 3;

/// With up to this many distinct texts, any form makes fair categories.
const FEW_LABELS: usize = 10;

/// Codes text by its sorted labels, so that the codes do not depend on the order of the rows.
pub(crate) fn categories(
    name: &str,
    cells: &Cells,
    is_gap: impl Fn(&str) -> bool,
) -> Series<'static> {
    let counts = cells.counts();
    let texts = || cells.texts.iter().map(|text| &**text).zip(counts.iter().copied());
    let words: Vec<String> = texts().map(|(text, _)| word(text)).collect();
    let mut commonest = HashMap::<&str, (usize, &str)>::new();
    for ((text, count), word) in texts().zip(&words) {
        let best = commonest.entry(word).or_default();
        *best = (count, text).max(*best);
    }
    let mut spellings = Vec::new();
    for ((text, count), word) in texts().zip(&words) {
        let (most, usual) = commonest[word.as_str()];
        let is_slip = most >= SLIP * count && usual.chars().count() > CODE_LENGTH;
        let label = if is_slip { usual } else { text };
        spellings.push(
            (count > 0 && !is_gap(text))
                .then(|| if label.is_ascii() { label.to_owned() } else { label.nfc().collect() }),
        );
    }
    coded(name, cells, spellings)
}

/// As [`categories`], for a source that has declared them. No spelling joins another.
pub(crate) fn as_written(
    name: &str,
    cells: &Cells,
    is_gap: impl Fn(&str) -> bool,
) -> Series<'static> {
    let spelling =
        |(text, count): (&str, usize)| (count > 0 && !is_gap(text)).then(|| text.to_owned());
    coded(
        name,
        cells,
        cells.texts.iter().map(|text| &**text).zip(cells.counts()).map(spelling).collect(),
    )
}

/// Categories as their places in an order, or the first that is not in it.
pub(crate) fn ordered(series: &Series<'_>, order: &[String]) -> Result<Series<'static>, String> {
    let known: HashMap<&String, i64> = order.iter().zip(0..).collect();
    let place = |label: &String| known.get(label).copied().ok_or_else(|| label.clone());
    let places: Vec<i64> = series.labels().iter().map(place).collect::<Result<_, _>>()?;
    let rows = (0..series.rows()).map(|row| Some(places[series.number(row)? as usize]));
    let ordered = Series::integers(series.name(), rows).unwrap_or_else(|_| empty(series.name()));
    Ok(ordered.with_labels(order.to_vec()))
}

/// From the label of each distinct text, if it has one.
fn coded(name: &str, cells: &Cells, mut spellings: Vec<Option<String>>) -> Series<'static> {
    let mut order: Vec<usize> =
        (0..spellings.len()).filter(|&index| spellings[index].is_some()).collect();
    order.sort_unstable_by_key(|&index| &spellings[index]);
    let (mut labels, mut codes) = (Vec::new(), vec![None; spellings.len()]);
    for index in order {
        if labels.last() != spellings[index].as_ref() {
            labels.extend(spellings[index].take());
        }
        codes[index] = Some(labels.len() as u32 - 1);
    }
    let series = Series::categories(name, cells.kept.iter().map(|kept| codes[kept.text as usize]));
    series.map_or_else(|_| empty(name), |series| series.with_labels(labels))
}

fn word(text: &str) -> String {
    let text = text.trim_end_matches('.');
    if text.is_ascii() {
        text.to_ascii_lowercase()
    } else {
        text.nfkc().collect::<String>().to_lowercase()
    }
}

/// Whether `NA` stands among codes such as EU and APAC, and so may be North America or Namibia.
pub(crate) fn are_codes_like_na<'t>(texts: impl Iterator<Item = &'t str>) -> bool {
    let is_code = |text: &&str| {
        (2..=5).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_uppercase())
    };
    let others: Vec<&str> = texts.filter(|text| !["NA", ""].contains(text)).collect();
    let is_answer = |text: &&str| ["TRUE", "FALSE", "YES", "MALE"].contains(text);
    others.len() >= 2 && others.iter().all(is_code) && !others.iter().any(is_answer)
}

/// A cell of a column that would pass for an identifier, though it looks like dates or numbers.
pub(crate) fn unknown_form(name: &str, present: &Present<'_>) -> Option<Place> {
    let looks_numeric = |text: &str| {
        let digits = text.bytes().filter(u8::is_ascii_digit).count();
        let is_cut = text.contains(['/', ':', '.', ',', ' ', '-', '\'']) || !text.is_ascii();
        let is_code = text
            .split(|c: char| !c.is_ascii_alphanumeric())
            .any(|part| part.len() > 4 && part.contains(|c: char| c.is_ascii_digit()));
        let is_prefixed = text.starts_with(|c: char| c.is_ascii_alphabetic())
            && text.matches(|c: char| !c.is_alphanumeric()).count() < 2;
        3 * digits >= text.chars().count() && is_cut && !is_code && !is_prefixed
    };
    let cells = present.count(present.texts.iter().copied());
    let mut alike = present.texts.iter().filter(|&&index| looks_numeric(present.text(index)));
    let is_unknown = present.texts.len() > FEW_LABELS.max(cells / 2)
        && 10 * alike.clone().count() >= 9 * present.texts.len();
    alike
        .next()
        .filter(|_| is_unknown && !depmeter_names::names_an_identifier(name))
        .map(|&index| present.place(index))
}
