//! The frame of a page: its heading, its navigation, its sections, and the data and the script that draw its pictures.

use serde_json::json;

use super::html::{Html, Markup, html};
use super::pictures::Pictures;
use super::views::Views;
use crate::privacy::Privacy;

pub(super) struct Section {
    pub(super) id: &'static str,
    /// Its name in the navigation.
    pub(super) label: &'static str,
    pub(super) title: Html,
    pub(super) body: Html,
}

pub(super) struct Document {
    /// What was read.
    pub(super) subtitle: Html,
    /// What must be known before any finding.
    pub(super) warnings: Html,
    pub(super) sections: Vec<Section>,
    pub(super) views: Views,
}

/// What a page holds of its table.
pub(super) fn about_privacy(privacy: Privacy) -> Option<Html> {
    (privacy == Privacy::Counts).then(|| html!(
        "This page holds no row of the table. Each column is cut into bins of at least five rows, whose outer ones also \
         hold all that lies beyond them, and a category with fewer rows is not named. The rows in the bins are counted, \
         and the counts are rounded to a multiple of three. Every rate, mean and picture comes from those counts, so in \
         a small group it is only approximate."
    ))
}

pub(super) fn to_repeat(command: &str) -> Option<Html> {
    (!command.is_empty()).then(|| {
        html!("<p>To repeat this page in the folder of its data:</p><pre>{}</pre>", command)
    })
}

impl Document {
    /// `dots_option` is how a reader asks for single rows, if that is possible.
    pub(super) fn html(
        self,
        title: &str,
        pictures: &Pictures<'_>,
        privacy: Privacy,
        dots_option: Option<&str>,
    ) -> String {
        let (mut contents, mut body) =
            (Html::default(), html!("<p class=quiet>{}</p>\n", self.subtitle));
        if privacy == Privacy::Rows {
            body += html!(
                "<p class=warning><b>This page holds single rows of the table.</b> Share it only with people who may see the table.</p>\n"
            );
        }
        body += self.warnings;
        for Section { id, label, title, body: own } in self.sections {
            contents += html!("<a href=\"#{}\">{}</a> ", id, label);
            body += html!("<section id={}><h2>{}</h2>\n{}</section>\n", id, title, own);
        }
        let data = json!({
            "axes": pictures.axes(),
            "views": self.views.into_json(),
            "dotsOption": dots_option,
        });
        format!(
            include_str!("browser/page.html"),
            title = title.markup(),
            style = include_str!("browser/page.css"),
            contents = contents,
            body = body,
            version = env!("CARGO_PKG_VERSION"),
            // No `</script>` may stand in it.
            data = data.to_string().replace('<', "\\u003c"),
            script = concat!(
                include_str!("browser/canvas.js"),
                include_str!("browser/draw.js"),
                include_str!("browser/lists.js"),
                include_str!("browser/viewer.js"),
                include_str!("browser/page.js")
            ),
        )
    }
}
