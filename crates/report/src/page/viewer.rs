//! What the page shows when a pair is chosen.

use std::collections::HashMap;
use std::io::Write;

use base64::Engine;
use depmeter::{Findings, Study};
use flate2::{Compression, write::GzEncoder};
use rayon::prelude::*;

use super::answers::{Answers, ends};
use super::{html, words};
use crate::findings::{direct, discoveries};

/// The bytes of all pictures. The pairs that come too late have only their figures.
const MAX_BYTES: usize = 7_000_000;

/// Pictures are drawn so many at a time, until the bytes are spent.
const BATCH: usize = 64;

struct Entry {
    pair: [usize; 2],
    /// Both are HTML.
    title: String,
    text: String,
    /// SVG, gzipped and in base64.
    picture: Option<String>,
}

pub(super) struct Viewer {
    entries: Vec<Entry>,
    places: HashMap<[usize; 2], usize>,
}

impl Viewer {
    pub(super) fn new(study: &Study<'_>, answers: &Answers) -> Self {
        let mut viewer = Self { entries: Vec::new(), places: HashMap::new() };
        // What the page puts first gets its picture first.
        let mut wanted: Vec<[usize; 2]> = Vec::new();
        if let Ok(graph) = &answers.graph {
            wanted.extend(direct(graph).map(|row| ends(graph, row)));
        }
        let mut lists: Vec<(&Findings, Vec<usize>)> = Vec::new();
        for pairs in [&answers.pairs, &answers.of_core] {
            lists.push((pairs, (0..pairs.rows()).collect()));
        }
        if let Ok(missed) = &answers.missed {
            let rows: Vec<usize> =
                answers.missed_rows().into_iter().take(super::sections::FEW).collect();
            wanted.extend(rows.iter().map(|&row| ends(missed, row)));
            lists.push((missed, rows));
        }
        wanted.extend(discoveries(&answers.pairs).take(BATCH).map(|row| ends(&answers.pairs, row)));
        wanted.extend((0..answers.of_core.rows()).map(|row| ends(&answers.of_core, row)));
        for (findings, rows) in lists {
            rows.into_iter().for_each(|row| viewer.add(answers, findings, row));
        }
        let first = wanted.iter().filter_map(|pair| viewer.places.get(pair).copied());
        let mut order: Vec<usize> = first.chain(0..viewer.entries.len()).collect();
        let mut is_seen = vec![false; viewer.entries.len()];
        order.retain(|&entry| !std::mem::replace(&mut is_seen[entry], true));
        viewer.draw(study, &order);
        viewer
    }

    fn add(&mut self, answers: &Answers, findings: &Findings, row: usize) {
        let pair = ends(findings, row);
        if !self.places.contains_key(&pair) {
            self.places.insert(pair, self.entries.len());
            let (title, text) =
                (words::both(findings, row), words::about_pair(answers, findings, row));
            self.entries.push(Entry { pair, title, text, picture: None });
        }
    }

    fn draw(&mut self, study: &Study<'_>, order: &[usize]) {
        let mut bytes = 0;
        for batch in order.chunks(BATCH) {
            let draw = |&entry: &usize| packed(&picture(study, self.entries[entry].pair)?);
            let pictures: Vec<Option<String>> = batch.par_iter().map(draw).collect();
            for (&entry, picture) in batch.iter().zip(pictures) {
                bytes += picture.as_ref().map_or(0, String::len);
                if bytes > MAX_BYTES {
                    return;
                }
                self.entries[entry].picture = picture;
            }
        }
    }

    pub(super) fn without_picture(&self) -> usize {
        self.entries.iter().filter(|entry| entry.picture.is_none()).count()
    }

    /// The attribute that makes an element show a pair.
    pub(super) fn attribute(&self, pair: [usize; 2]) -> String {
        self.places.get(&pair).map(|place| format!(" data-pair=\"{place}\"")).unwrap_or_default()
    }

    /// The names of a row's two columns, as a button that shows them. A real button could not wrap
    /// within a sentence.
    pub(super) fn button(&self, findings: &Findings, row: usize) -> String {
        format!(
            "<span role=button tabindex=0{}>{}</span>",
            self.attribute(ends(findings, row)),
            words::both(findings, row)
        )
    }

    pub(super) fn json(&self) -> String {
        let entry = |one: &Entry| serde_json::json!({ "title": one.title, "text": one.text, "picture": one.picture });
        // No `</script>` may stand in it.
        serde_json::Value::from_iter(self.entries.iter().map(entry))
            .to_string()
            .replace('<', "\\u003c")
    }
}

pub(super) fn picture(study: &Study<'_>, [x, y]: [usize; 2]) -> Option<String> {
    Some(html::svg(&crate::pair(study.series(x)?, study.series(y)?)))
}

fn packed(svg: &str) -> Option<String> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(svg.as_bytes()).ok()?;
    Some(base64::engine::general_purpose::STANDARD.encode(encoder.finish().ok()?))
}
