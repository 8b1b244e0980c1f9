//! The pairs: as a graph, as a heat map and as a list, and what their scores hide.

use std::collections::HashSet;

use depmeter::Findings;

use super::{FEW, Page, figures, remarks};
use crate::figure::{Figure, shade, shortened};
use crate::graph::{self, FONT, direct};
use crate::page::answers::Found;
use crate::page::html::{Html, bullets, html, listed, name};
use crate::page::list::{Cell, Row, list};
use crate::page::views::Key;
use crate::page::words::{self, both, named};

/// The pairs that the list shows at first.
const FIRST_PAIRS: usize = 25;

/// No text is smaller, in pixels.
const SMALLEST_FONT: f64 = 11.1;

const HEAT_LABEL: usize = 24;

fn button(found: Found<'_>) -> Html {
    Key::pair(found.ends()).button(both(found))
}

/// The attribute that makes an element list the pairs of a column.
fn of_column(place: usize) -> Html {
    html!("data-column=\"{}\"", place.to_string())
}

impl Page<'_> {
    pub(super) fn links(&mut self, graph: &Findings) -> Html {
        let links = Vec::from_iter(direct(graph).map(|row| Found { findings: graph, row }));
        let reach = words::reach(graph).map(|reach| format!(" Lags of up to {reach} were tried."));
        if links.is_empty() {
            return html!("<p>No direct link was found.{}</p>", reach);
        }
        let keys = Vec::from_iter(links.iter().map(|&link| self.views.add_link(link)));
        let of_link = |row: usize| {
            let index = links.iter().position(|link| link.row == row)?;
            let [x, y] = ["x", "y"].map(|end| links[index].text(end));
            Some(
                html!(
                    "{} tabindex=\"0\" role=\"button\" aria-label=\"{} and {}\"",
                    keys[index].attribute(),
                    x,
                    y
                )
                .to_string(),
            )
        };
        let drawn = graph::drawn(graph);
        let scene =
            graph::scene(graph, &drawn, of_link, |place| Some(of_column(place).to_string()));

        let mut text = html!(
            "A line joins two columns if a search found no others that explain their link. It is thicker for a higher score, which is given the columns that the list names."
        );
        if reach.is_some() {
            text += html!(" An arrow points to the series that follows.{}", reach);
        }
        if drawn.len() < links.len() {
            text += html!(
                " The picture has one line for each of the {} most strongly linked pairs, and the list has all {} links.",
                drawn.len(),
                links.len()
            );
        }
        let linked = HashSet::<usize>::from_iter(links.iter().flat_map(|link| link.ends()));
        let is_clock =
            |place: usize| reach.is_some() && !self.answers.study.series_places().contains(&place);
        let alone =
            self.answers.core.iter().filter(|&&place| !linked.contains(&place) && !is_clock(place));
        let alone = Some(listed(alone.map(|&place| name(self.answers.name(place)))))
            .filter(|alone| !alone.is_empty());
        let row = |(&link, key): (&Found<'_>, &Key)| {
            let is_lagged = link.number("lag") > Some(0.0);
            vec![
                Cell::html(
                    "Link",
                    key.button(if is_lagged { words::lead(link) } else { both(link) }),
                ),
                Cell::score("Score", link.number("score")),
                Cell::probability("p-value", link.number("p_value")),
                Cell::count("Rows", link.number("n")),
                Cell::text("Note", link.text("note")),
            ]
        };
        html!(
            "<p>{} <span class=hint>Choose a line to see the pair, or a name to list its pairs.</span></p>\
             <div class=\"scroll graph\">{}</div>{}{}",
            text,
            Html::of_figure(&Figure::from(scene), SMALLEST_FONT / f64::from(FONT)),
            alone.map(|alone| html!("<p>No direct link was found for {}.</p>", alone)),
            list("Direct links", FEW, links.iter().zip(&keys).map(row))
        )
    }

    pub(super) fn heat_map(&self) -> Html {
        let answers = self.answers;
        let Some(matrix) = &answers.of_core.matrix else { return Html::default() };
        let order = matrix.clustered_order();
        let label =
            |column: usize| name(&shortened(answers.name(answers.core[column]), HEAT_LABEL));
        let head = |&y: &usize| html!("<th scope=col><span>{}</span></th>", label(y));
        let mut table = html!("<tr><td></td>{}</tr>", Html::from_iter(order.iter().map(head)));
        for &x in &order {
            table += html!("\n<tr><th scope=row {}>{}</th>", of_column(answers.core[x]), label(x));
            for &y in &order {
                let pair = [answers.core[x], answers.core[y]];
                let Some(score) = matrix.rows()[x][y].filter(|_| x != y) else {
                    table += html!("<td></td>");
                    continue;
                };
                let text = format!("{score:.2}").replace("0.", ".").replace("1.00", "1");
                let (text, style) = match answers.pair(pair).is_some_and(Found::is_discovery) {
                    true => (text, format!("background:{}", shade(score))),
                    false => (format!("({text})"), "color:#666".to_owned()),
                };
                table += html!(
                    "<td><button {} style=\"{}\">{}</button></td>",
                    Key::pair(pair).attribute(),
                    style,
                    text
                );
            }
            table += html!("</tr>");
        }
        html!(
            "<p>The score of each pair, with related columns side by side. A score in brackets may be chance. \
             <span class=hint>Choose a cell to see the pair; the arrow keys move between cells.</span></p>\
             <div class=scroll><table class=heat style=\"--columns:{}\">{}</table></div>",
            order.len(),
            table
        )
    }

    pub(super) fn pairs(&self) -> Html {
        let pairs = &self.answers.pairs;
        let option = |&place: &usize| {
            html!("<option value={}>{}</option>", place.to_string(), self.answers.name(place))
        };
        let mut places = Vec::from_iter(Found::all(pairs).flat_map(Found::ends));
        places.sort_unstable();
        places.dedup();
        let ranked = if pairs.field("beyond").is_some() {
            "the score beyond trends, cycles and pasts"
        } else {
            "the score"
        };
        let cut = (pairs.total as usize > pairs.rows()).then(|| {
            html!(" These are the strongest {} of {} pairs.", pairs.rows(), pairs.total as usize)
        });
        html!(
            "<p>The pairs are in the order of “At least”, and then of their q-values. That is a safe lower bound of {}, \
             allowing for the number of pairs. Of those with a q-value under 0.05, expect at most one in twenty to be \
             chance.{}</p><p class=hint><label>Column <select><option value=\"\">any</option>{}</select></label> \
             <label>Filter <input type=search></label></p>{}",
            ranked,
            cut,
            Html::from_iter(places.iter().map(option)),
            self.list_of_pairs("Pairs", pairs, FIRST_PAIRS)
        )
    }

    pub(super) fn list_of_pairs(&self, title: &str, pairs: &Findings, first: usize) -> Html {
        let row = |found: Found<'_>| {
            let mut cells = vec![
                Cell::html("Pair", button(found)),
                Cell::score("Score", found.number("score")),
            ];
            if pairs.field("beyond").is_some() {
                cells.push(Cell::score("Beyond", found.number("beyond")));
            }
            cells.extend([
                Cell::score("At least", found.number("score").map(|_| pairs.bounds[found.row])),
                Cell::text("95% interval", words::interval(found).as_deref()),
                Cell::probability("q-value", found.number("q_value")),
                Cell::count("Rows", found.number("n")),
                Cell::text("Shape", words::verdict(found)),
                Cell::html(
                    "Better predictor",
                    words::predictor(found).map(|end| named(found, end)).unwrap_or_default(),
                ),
                Cell::html("Link", words::standing(self.answers, found.ends())),
                Cell::text("Note", found.text("note")),
            ]);
            Row { cells, columns: found.ends().to_vec() }
        };
        list(title, first, Found::all(pairs).map(row))
    }

    /// Nothing, if no score is known to hide anything.
    pub(super) fn hidden(&self) -> Html {
        let pairs = &self.answers.pairs;
        let hiding =
            Vec::from_iter(Found::all(pairs).filter(|found| pairs.hidden[found.row].is_some()));
        let row = |&found: &Found<'_>| {
            vec![
                Cell::html("Pair", button(found)),
                Cell::score("Score", found.number("score")),
                Cell::text("But", pairs.hidden[found.row].as_deref()),
            ]
        };
        let general = Some(remarks(pairs, |_| true)).filter(|text| !text.is_empty());
        html!("{}{}", bullets(general), list("What scores hide", FEW, hiding.iter().map(row)))
    }

    pub(super) fn missed(&self) -> Html {
        let all = Vec::from_iter(self.answers.understated());
        if all.is_empty() {
            return html!(
                "<p>No link between numbers was found to score clearly above its rank correlation.</p>"
            );
        }
        let row = |&(found, spearman): &(Found<'_>, f64)| {
            vec![
                Cell::html("Pair", button(found)),
                Cell::score("Score", found.number("score")),
                Cell::score("Rank correlation", Some(spearman)),
                Cell::text("Shape", words::shape(found)),
            ]
        };
        let figure = |&(found, _): &(Found<'_>, f64)| {
            Key::pair(found.ends()).figure(html!("{}: {}.", button(found), words::shape(found)))
        };
        html!(
            "<p>These links score far above Spearman's rank correlation.</p>{}{}",
            list("Understated links", FEW, all.iter().map(row)),
            figures(all.iter().take(3).map(figure))
        )
    }
}
