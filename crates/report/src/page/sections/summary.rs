//! The main findings: a few sentences, and pictures of the clearest links.

use std::collections::BTreeMap;

use depmeter::Findings;
use depmeter::analysis::Standing;

use super::{Page, figures};
use crate::page::answers::{Found, MAX_CORE};
use crate::page::html::{Html, bullets, html, name};
use crate::page::views::Key;
use crate::page::words::{self, both, counted};

/// The pairs whose pictures stand here.
const SHOWN: usize = 3;

/// A column with this many direct links is worth naming.
const HUB: usize = 3;

impl Page<'_> {
    pub(super) fn summary(&self) -> Html {
        let answers = self.answers;
        let mut sentences = vec![self.about_pairs()];
        let mut clearest = Vec::from_iter(Found::discoveries(&answers.pairs));
        if let Some(graph) = answers.graph.as_ref().ok().filter(|_| clearest.len() > 1) {
            sentences.extend(self.about_graph(graph));
        }
        let is_plain_link =
            |found: &Found<'_>| words::standing(answers, found.ends()) == html!("direct");
        clearest.sort_by_key(|found| !is_plain_link(found));
        if let Some((found, spearman)) = answers.understated().next() {
            let links = match answers.understated().count() {
                1 => html!("the link"),
                count => html!("{} links, such as that", count),
            };
            sentences.push(html!(
                "A rank correlation understates {} of {}: score {}, rank correlation {}.",
                links,
                Key::pair(found.ends()).button(both(found)),
                found.number("score").map(words::score),
                words::score(spearman)
            ));
        }
        sentences.extend(self.headlines.iter().cloned());

        let figure = |&found: &Found<'_>| {
            let (key, score) = (Key::pair(found.ends()), found.number("score").map(words::score));
            let shape = self
                .views
                .contrast(found.ends())
                .or(words::shape(found).map(|shape| html!("Shape: {}.", shape)));
            key.figure(html!("{} score {}. {}", key.button(both(found)), score, shape))
        };
        html!(
            "{}{}<p class=quiet>A score runs from 0, for unrelated columns, to 1, where one determines the other. For \
             a straight line with normal noise it is the size of the correlation, but it sees any shape. A link is \
             not a cause.</p>",
            bullets(sentences),
            figures(clearest.iter().take(SHOWN).map(figure))
        )
    }

    fn about_pairs(&self) -> Html {
        let pairs = &self.answers.pairs;
        let (total, real) = (pairs.total as usize, Found::discoveries(pairs).count());
        let untested = Found::all(pairs).filter(|found| found.number("q_value").is_none());
        let (reason, untested) =
            (Found::all(pairs).last().and_then(|found| found.text("note")), untested.count());
        if untested == pairs.rows() {
            return html!(
                "No pair of columns could be tested{}.",
                reason.map(|reason| format!(": {reason}"))
            );
        }
        let all = counted(total, "pair of columns", "pairs of columns");
        let at_least = (total > pairs.rows()).then_some("at least ");
        let found = match real {
            0 => html!("No link beyond chance was found among {}.", all),
            _ => html!(
                "Of {}, {}<b>{}</b> {} linked beyond chance.",
                all,
                at_least,
                real,
                if real == 1 { "is" } else { "are" }
            ),
        };
        match untested {
            0 => found,
            _ => html!("{} Of those pairs, {}{} could not be tested.", found, at_least, untested),
        }
    }

    fn about_graph(&self, graph: &Findings) -> Vec<Html> {
        let with = |standing: Standing| {
            Found::all(graph).filter(move |link| graph.standings[link.row] == standing)
        };
        let mut links = Vec::from_iter(with(Standing::Direct).map(Found::ends));
        links.sort_unstable();
        links.dedup();
        let mut degrees = BTreeMap::<usize, usize>::new();
        links.iter().flatten().for_each(|&end| *degrees.entry(end).or_default() += 1);

        let mut sentence = match self.answers.study.places().len() > MAX_CORE {
            true => {
                html!("Among the {} columns with the strongest pairs, the graph has ", MAX_CORE)
            }
            false => html!("The graph has "),
        };
        sentence += html!(
            "<b>{}</b> direct {}",
            links.len(),
            if links.len() == 1 { "link" } else { "links" }
        );
        sentence += match degrees
            .iter()
            .max_by_key(|(_, degree)| **degree)
            .filter(|(_, degree)| **degree >= HUB)
        {
            Some((&hub, degree)) => {
                html!(", and {} has {} of them.", name(&graph.names[hub]), degree)
            }
            None => html!("."),
        };
        let explained =
            with(Standing::Explained).filter(|link| !self.answers.is_direct(link.ends())).count();
        if explained > 0 {
            sentence += html!(
                " Other columns explain {}.",
                counted(explained, "further link", "further links")
            );
        }
        let copies =
            with(Standing::Copies).next().map(|link| match with(Standing::Copies).count() {
                1 => html!("{} are near copies of each other.", both(link)),
                count => html!("{} pairs are near copies, such as {}.", count, both(link)),
            });
        [sentence].into_iter().chain(copies).collect()
    }
}
