//! Names that fit beside a picture, and can still be told apart.

use std::collections::{BTreeMap, BTreeSet};

/// The characters of a name that fit beside a figure.
pub(crate) const NAME_LENGTH: usize = 32;

/// At most `limit` characters. Long names often differ only at their ends, so the middle goes.
pub fn shortened(text: &str, limit: usize) -> String {
    let characters: Vec<char> = text.chars().collect();
    if characters.len() <= limit {
        return text.to_owned();
    }
    let (head, tail) =
        (&characters[..limit / 2], &characters[characters.len() - (limit - 1) / 2..]);
    head.iter().chain(&['…']).chain(tail).collect()
}

/// Each name in about `limit` characters. Names that differ get labels that differ.
pub(crate) fn labels(names: &[impl AsRef<str>], limit: usize) -> Vec<String> {
    let mut alike = BTreeMap::<String, BTreeSet<&str>>::new();
    for name in names.iter().map(AsRef::as_ref) {
        // Long names are alike if their ends are, even where a few more letters would just tell them apart.
        let is_long = name.chars().count() > limit;
        alike
            .entry(shortened(name, if is_long { limit / 2 } else { limit }))
            .or_default()
            .insert(name);
    }
    let (mut of_names, mut uses) = (BTreeMap::new(), BTreeMap::<String, usize>::new());
    for group in alike.into_values() {
        let shared = shared_words(&group);
        for &name in &group {
            let mut label = if group.len() == 1 {
                shortened(name, limit)
            } else {
                by_own_words(name, &shared, limit)
            };
            let count = uses.entry(label.clone()).or_default();
            *count += 1;
            if *count > 1 {
                label += &format!(" ({count})");
            }
            of_names.insert(name, label);
        }
    }
    names.iter().map(|name| of_names[name.as_ref()].clone()).collect()
}

/// The words of a name, each with the marks that follow it. A capital after a small letter starts a word.
pub(crate) fn words(name: &str) -> Vec<&str> {
    let (mut words, mut start, mut last) = (Vec::new(), 0, 'A');
    for (at, next) in name.char_indices() {
        let follows_mark = next.is_alphanumeric() && !last.is_alphanumeric();
        if follows_mark || next.is_uppercase() && last.is_lowercase() {
            words.push(&name[start..at]);
            start = at;
        }
        last = next;
    }
    words.push(&name[start..]);
    words
}

fn shared_words<'n>(names: &BTreeSet<&'n str>) -> BTreeSet<&'n str> {
    let each = names.iter().map(|name| BTreeSet::from_iter(words(name)));
    each.reduce(|shared, own| &shared & &own).unwrap_or_default()
}

/// The words that only some of the names have, and around them as many others as fit.
fn by_own_words(name: &str, shared: &BTreeSet<&str>, limit: usize) -> String {
    let words = words(name);
    let own = Vec::from_iter((0..words.len()).filter(|&at| !shared.contains(words[at])));
    let distance = |at: usize| own.iter().map(|own| own.abs_diff(at)).min();
    let mut by_need = Vec::from_iter(0..words.len());
    // The first word says what kind of thing it is.
    by_need.sort_by_key(|&at| if at == 0 { distance(at).min(Some(1)) } else { distance(at) });

    let (mut is_kept, mut label) = (vec![false; words.len()], String::new());
    for at in by_need {
        is_kept[at] = true;
        let mut longer = String::new();
        for (word, &is_kept) in words.iter().zip(&is_kept) {
            if is_kept {
                longer += word;
            } else if !longer.ends_with('…') {
                longer.push('…');
            }
        }
        if longer.chars().count() > limit && !own.contains(&at) && !label.is_empty() {
            break;
        }
        label = longer;
    }
    shortened(&label, limit)
}

#[test]
fn names_that_differ_in_the_middle_keep_that_part() {
    let names =
        ["north", "south"].map(|side| format!("sensor_in_building_{side}_floor_temperature"));
    assert_eq!(labels(&names, 24), ["sensor_…building_north_…", "sensor_…building_south_…"]);
    let unbroken = ["1", "2"].map(|odd| ["x".repeat(40), "x".repeat(40)].join(odd));
    let [first, second] = &labels(&unbroken, 12)[..] else { unreachable!() };
    assert_eq!([first, second], ["xxxxxx…xxxxx", "xxxxxx…xxxxx (2)"]);
    assert_eq!(labels(&["a", "a", "b"], 12), ["a", "a", "b"]);
}
