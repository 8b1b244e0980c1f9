//! The direct links, as a graph and as a list.

use std::collections::HashSet;

use super::{FEW, Page};
use crate::figure::Figure;
use crate::graph::{self, Edge, FONT, MAX_LINKS};
use crate::page::document::Section;
use crate::page::found::Found;
use crate::page::html::{Html, html, listed, name};
use crate::page::list::{Cell, list};
use crate::page::views::{Key, View};
use crate::page::words::{self, both};

/// No text is smaller, in pixels.
const SMALLEST_FONT: f64 = 11.1;

/// The attribute that makes an element list the pairs of a column.
pub(super) fn of_column(place: usize) -> Html {
    html!("data-column=\"{}\"", place.to_string())
}

/// One link in the picture and in the list.
struct Line {
    edge: Edge,
    cells: Vec<Cell>,
}

impl Page<'_> {
    pub(super) fn links(&mut self) -> Option<Section> {
        let answers = self.answers;
        let graph = self.answered(&answers.graph, "Direct links")?;
        let links = answers.direct_links();
        if links.is_empty() {
            return self.nothing(html!("No direct link was found."));
        }
        let mut lines = Vec::from_iter(links.iter().map(|&link| self.line(link)));
        lines.sort_by(|a, b| b.edge.score.total_cmp(&a.edge.score));
        let (mut edges, mut rows) = (Vec::new(), Vec::new());
        for Line { edge, cells } in lines {
            edges.push(edge);
            rows.push(cells);
        }
        edges.truncate(MAX_LINKS);
        let scene = graph::scene(&graph.names, &edges, |place| Some(of_column(place).to_string()));

        let mut text = html!(
            "A line joins two columns if no others were found to explain their link. It is thicker for a higher score. \
             Where the note says “given”, that score allows for those columns, and so may differ from the \
             score of the pair by itself."
        );
        if edges.iter().any(|edge| edge.is_arrow) {
            text += html!(" An arrow points to the series that follows.");
        }
        if links.len() > MAX_LINKS {
            text +=
                html!(" The picture has the strongest {} links, and the list has all.", MAX_LINKS);
        }
        let body = html!(
            "<p>{} <span class=hint>Choose a line to see the pair, or a name to list its pairs.</span></p>\
             <div class=beside><div class=graph><div class=scroll>{}</div></div><div>{}{}</div></div>",
            text,
            Html::of_figure(&Figure::from(scene), SMALLEST_FONT / f64::from(FONT)),
            list("Direct links", FEW, rows),
            self.unlinked(&links)
        );
        let title = words::counted(links.len(), "direct link", "direct links");
        Some(Section { id: "links", label: "Direct links", title, body })
    }

    /// A link with a lag is a lead, and has the score and the view of that.
    fn line(&mut self, link: Found<'_>) -> Line {
        let (mut edge, lead) = (Edge::new(link.findings, link.row), self.answers.lead(link));
        edge.score = lead.map_or(edge.score, |lead| lead.score);
        let key = lead.map_or_else(|| self.add_link(link), super::leads::key);
        let title = lead.map_or_else(|| both(link), |lead| words::lead(self.answers, lead));
        let [x, y] = ["x", "y"].map(|end| link.text(end));
        let attributes = html!(
            "{} tabindex=\"0\" role=\"button\" aria-label=\"{} and {}\"",
            key.attribute(),
            x,
            y
        );
        edge.attributes = Some(attributes.to_string());
        let alone = || self.answers.pair(link.ends())?.number("score");
        let cells = vec![
            Cell::html("Link", key.button(title)),
            Cell::score("Score", Some(edge.score)),
            Cell::score("By itself", lead.map(|lead| lead.score).or_else(alone)),
            Cell::text("Note", link.text("note").filter(|_| lead.is_none())),
        ];
        Line { edge, cells }
    }

    /// The view of a line. It starts with the score that the line's thickness shows.
    fn add_link(&mut self, link: Found<'_>) -> Key {
        let pair = link.ends();
        let alone = self.answers.pair(pair).map(|found| words::about_pair(self.answers, found));
        let details =
            html!("{}The picture is of the pair by itself. {}", words::about_link(link), alone);
        let of_pair = self.views.get(&Key::pair(pair)).cloned().unwrap_or_default();
        self.views.add(Key::new("link", &pair), View { title: both(link), details, ..of_pair })
    }

    /// The sentence on the columns that have no line. The clock of some series is none of them.
    fn unlinked(&self, links: &[Found<'_>]) -> Option<Html> {
        let answers = self.answers;
        let linked = HashSet::<usize>::from_iter(links.iter().flat_map(|link| link.ends()));
        let candidates = match links[0].number("lag") {
            Some(_) => answers.study.series_places(),
            None => answers.core.clone(),
        };
        let alone = answers
            .core
            .iter()
            .filter(|place| !linked.contains(place) && candidates.contains(place));
        let alone = listed(alone.map(|&place| name(answers.name(place))));
        (!alone.is_empty()).then(|| html!("<p>No direct link was found for {}.</p>", alone))
    }
}
