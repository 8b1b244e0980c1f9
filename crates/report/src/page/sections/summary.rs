//! The main findings about the whole table: its strongest direct links, and the columns that can go.

use std::collections::{BTreeMap, BTreeSet};

use depmeter::analysis::Standing;

use super::pairs::strongest_first;
use super::{CARDS, Page};
use crate::page::document::Section;
use crate::page::found::Found;
use crate::page::html::{Html, beside, html, listed_up_to, name, panel};
use crate::page::pictures::{Bar, ranking};
use crate::page::views::Key;
use crate::page::words::{self, counted};

/// The links of the chart.
const RANKED: usize = 8;

/// The main links get at most this many full rows of cards.
const ROWS_OF_CARDS: usize = 2;

/// The kept columns that are listed, and the columns that are named beside each.
const KEPT: usize = 6;
const DROPPED: usize = 8;

const KEY: &str =
    "A link is not a cause. Near copies, and pairs whose score hides something, are not ranked.";

/// One of the main links.
struct Link {
    key: Key,
    bar: Bar,
}

impl Link {
    fn new(key: Key, name: String, detail: String, score: f64) -> Self {
        let (text, view) = (words::score(score), Some(key.clone()));
        Self { key, bar: Bar { name, detail, value: score, text, view, ..Bar::default() } }
    }
}

impl Page<'_> {
    pub(super) fn summary(&mut self) -> Section {
        let links = self.main_links();
        let mut facts = Vec::from_iter(self.about_graph());
        facts.append(&mut self.headlines);
        let title = match links.first().and_then(|link| self.views.get(&link.key)) {
            _ if self.answers.target.is_some() => html!("The table as a whole"),
            Some(view) => html!("The main link: {}", view.title),
            None => self.about_pairs(),
        };
        if self.answers.target.is_some() || !links.is_empty() {
            facts.insert(0, self.about_pairs());
        }
        // The page of a target has had its pictures.
        let count = if self.answers.target.is_some() {
            0
        } else {
            CARDS * (links.len() / CARDS).clamp(1, ROWS_OF_CARDS)
        };
        let cards = self.views.cards(links.iter().take(count).map(|link| &link.key));
        let chart = (links.len() > 1).then(|| {
            let bars = links.into_iter().map(|link| link.bar).collect();
            let drawing = ranking(bars, "Score of the pair by itself".to_owned(), KEY);
            self.views.chart("links", html!("The strongest direct links"), drawing)
        });
        let panels = [
            panel("In short", facts),
            panel("Redundant columns", self.redundant()),
            panel("Also checked", std::mem::take(&mut self.blanks)),
        ];
        let (label, definition) = match self.answers.target {
            Some(_) => ("Whole table", None),
            None => ("Main findings", Some(html!("<p class=lede>{}</p>", words::SCORE))),
        };
        Section {
            id: "findings",
            label,
            title,
            body: html!("{}{}{}", definition, beside(chart, panels), cards),
        }
    }

    /// The direct links by the scores of their pictures. Near copies are no news and some scores mislead, so those
    /// count only if nothing else does.
    fn main_links(&self) -> Vec<Link> {
        let answers = self.answers;
        let plain = answers
            .direct_links()
            .into_iter()
            .filter(|link| link.standing() == Some(Standing::Direct));
        let mut links = Vec::from_iter(plain.filter_map(|link| self.of_link(link)));
        let hiding =
            Found::all(&answers.pairs).filter(|found| answers.pairs.hidden[found.row].is_some());
        let hiding = BTreeSet::from_iter(hiding.map(|found| Key::pair(found.ends())));
        links.retain(|link| !hiding.contains(&link.key));
        if links.is_empty() {
            let discoveries =
                strongest_first(&answers.pairs).into_iter().filter(|found| found.is_discovery());
            links.extend(discoveries.take(1).filter_map(|found| self.of_link(found)));
        }
        links.sort_by(|a, b| b.bar.value.total_cmp(&a.bar.value));
        links.truncate(RANKED);
        links
    }

    fn of_link(&self, link: Found<'_>) -> Option<Link> {
        let names = |places: [usize; 2]| places.map(|place| self.pictures.name(place));
        if let Some(lead) = self.answers.lead(link) {
            let [x, y] = names(lead.places);
            let (name, detail) = (format!("{x} leads {y}"), format!("by {}", lead.delay));
            return Some(Link::new(super::leads::key(lead), name, detail, lead.score));
        }
        let found = self.answers.pair(link.ends()).filter(|found| found.is_discovery())?;
        let [x, y] = names(["x", "y"].map(|end| found.columns(end)[0]));
        let detail = self.verdict(found).unwrap_or_default().to_owned();
        Some(Link::new(
            Key::pair(link.ends()),
            format!("{x} and {y}"),
            detail,
            found.number("score")?,
        ))
    }

    fn about_pairs(&self) -> Html {
        let pairs = &self.answers.pairs;
        let (total, real) = (pairs.total as usize, Found::discoveries(pairs).count());
        let untested = Found::all(pairs).filter(|found| found.number("q_value").is_none()).count();
        if untested == pairs.rows() {
            let reason = Found::all(pairs).last().and_then(|found| found.text("note"));
            return html!(
                "No pair of columns could be tested{}.",
                reason.map(|reason| format!(": {reason}"))
            );
        }
        let all = counted(total, "pair of columns", "pairs of columns");
        let at_least = (total > pairs.rows()).then_some("at least ");
        let timing = self.answers.leads().next().map(|_| " at the same time");
        let found = match real {
            0 => html!("No link{} was found beyond chance, among {}.", timing, all),
            1 => html!("Of {}, {}<b>1</b> is linked{} beyond chance.", all, at_least, timing),
            _ => {
                html!("Of {}, {}<b>{}</b> are linked{} beyond chance.", all, at_least, real, timing)
            }
        };
        match untested {
            0 => found,
            _ => html!("{} Of those pairs, {}{} could not be tested.", found, at_least, untested),
        }
    }

    fn about_graph(&self) -> Option<Html> {
        let links = Some(self.answers.direct_links()).filter(|links| !links.is_empty())?;
        let copies = links.iter().filter(|link| link.standing() == Some(Standing::Copies)).count();
        Some(html!(
            "The table has <b>{}</b> direct {}, which no other column explains.{}",
            links.len(),
            if links.len() == 1 { "link" } else { "links" },
            (copies > 0).then(|| html!(" Near copies make {} of them.", copies))
        ))
    }

    /// A sentence for each column that can stand for others.
    fn redundant(&mut self) -> Vec<Html> {
        let answers = self.answers;
        let Some(findings) = self.answered(&answers.redundant, "Redundant columns") else {
            return Vec::new();
        };
        let mut by_kept = BTreeMap::<usize, Vec<Html>>::new();
        for found in Found::all(findings) {
            let [column, kept] = ["column", "kept"].map(|field| found.columns(field)[0]);
            let (key, title) = (Key::pair([column, kept]), name(answers.name(column)));
            let title = if self.views.get(&key).is_some() { key.button(title) } else { title };
            by_kept.entry(kept).or_default().push(title);
        }
        if by_kept.is_empty() {
            self.blanks.push(html!("No column is redundant."));
        }
        let mut groups = Vec::from_iter(by_kept);
        groups.sort_by_key(|(_, dropped)| std::cmp::Reverse(dropped.len()));
        let more: usize = groups.iter().skip(KEPT).map(|(_, dropped)| dropped.len()).sum();
        let mut sentences = Vec::new();
        for (kept, dropped) in groups.into_iter().take(KEPT) {
            sentences.push(html!(
                "{} tells nearly all of {}.",
                name(answers.name(kept)),
                listed_up_to(dropped, DROPPED)
            ));
        }
        sentences.extend((more > 0).then(|| {
            html!(
                "{} redundant, and <code>redundant</code> lists them.",
                counted(more, "more column is", "more columns are")
            )
        }));
        sentences
    }
}
