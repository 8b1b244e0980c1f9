//! Links that change with a third column.

use depmeter::Remark;

use super::{CARDS, FEW, Page};
use crate::page::document::Section;
use crate::page::found::Found;
use crate::page::html::{html, name};
use crate::page::list::{Cell, list};
use crate::page::views::{Key, View};
use crate::page::words;

impl Page<'_> {
    pub(super) fn interactions(&mut self) -> Option<Section> {
        let answers = self.answers;
        let sets = self.answered(&answers.interactions, "Interactions")?;
        let (mut rows, mut shown) = (Vec::new(), Vec::new());
        for found in Found::discoveries(sets) {
            let Some(roles @ [x, y, third]) = sets.roles[found.row] else { continue };
            let (title, drawing) = (
                words::interaction(answers, roles),
                self.pictures.split(self.oriented([x, y]), third),
            );
            let key = Key::new("split", &roles);
            rows.push(vec![
                Cell::html("Interaction", key.button(title.clone())),
                Cell::score("Score", found.number("score")),
                Cell::probability("q-value", found.number("q_value")),
            ]);
            if drawing.is_some() && shown.len() < CARDS {
                if shown.is_empty() {
                    self.headlines.push(html!("{}.", key.button(title.clone())));
                }
                shown.push(key.clone());
            }
            self.views.add(key, View { title, drawing, ..View::default() });
        }
        let among = answers
            .target
            .as_ref()
            .map(|target| html!(" with {}", name(answers.name(target.place))));
        let intro = match Found::discoveries(sets).count() {
            0 => {
                return self
                    .nothing(html!("No link{} was found to change with a third column.", among));
            }
            count if count > rows.len() => html!(
                "These are the clearest {} of {} links{} that change with a third column.",
                rows.len(),
                count,
                among
            ),
            _ => html!("Each of these links{} changes with a third column.", among),
        };
        let body = html!(
            "<p>{} A picture has a line for each group of that column, and the lines are not parallel. {}</p>{}{}",
            intro,
            self.remarks(sets.remarks.iter().filter(|own| !matches!(own, Remark::NoDiscovery(_)))),
            self.views.cards(&shown),
            list("Interactions", FEW, rows)
        );
        Some(Section {
            id: "interactions",
            label: "Interactions",
            title: html!("Links that change with a third column"),
            body,
        })
    }
}
