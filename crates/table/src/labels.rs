//! From text to categories.

use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;

use crate::Values;

/// A spelling is a slip if the commonest of its word occurs this many times as often.
const SLIP: usize = 5;

/// In codes up to this length, such as the genotypes Aa and aa, case carries meaning.
const CODE_LENGTH: usize = 3;

/// Codes text by its sorted labels, so that the codes do not depend on the order of the rows.
pub(crate) fn categories<'t>(texts: impl Iterator<Item = Option<&'t str>> + Clone) -> Values {
    let mut counts = HashMap::<&str, usize>::new();
    texts.clone().flatten().for_each(|text| *counts.entry(text).or_default() += 1);
    let word = |text: &str| text.trim_end_matches('.').nfkc().collect::<String>().to_lowercase();
    let mut commonest = HashMap::<String, (usize, &str)>::new();
    for (&text, &count) in &counts {
        commonest
            .entry(word(text))
            .and_modify(|best| *best = (count, text).max(*best))
            .or_insert((count, text));
    }
    let label = |(&text, &count): (&&'t str, &usize)| {
        let (most, usual) = commonest[&word(text)];
        let is_slip = most >= SLIP * count && usual.chars().count() > CODE_LENGTH;
        (text, if is_slip { usual } else { text }.nfc().collect::<String>())
    };
    let spellings: Vec<(&str, String)> = counts.iter().map(label).collect();
    let mut labels: Vec<String> = spellings.iter().map(|spelling| spelling.1.clone()).collect();
    labels.sort_unstable();
    labels.dedup();
    let codes: HashMap<&str, u32> = spellings
        .iter()
        .map(|(text, label)| (*text, labels.partition_point(|other| other < label) as u32))
        .collect();
    Values::Categories { codes: texts.map(|text| text.map(|text| codes[text])).collect(), labels }
}
