//! The parts of the page, in their order.

mod changes;
mod pairs;
mod reading;
mod summary;
mod target;

use depmeter::{Error, Findings, Remark, Scope, Spelling};

use super::answers::Answers;
use super::html::{Html, html, name};
use super::views::Views;
pub(super) use reading::Reading;

/// The rows that a short list shows at first.
const FEW: usize = 10;

pub(super) struct Page<'p> {
    answers: &'p Answers<'p>,
    pub(super) views: Views<'p>,
    has_dots: bool,
    spelling: Spelling,
    /// The first finding of each section that has any, for the summary.
    headlines: Vec<Html>,
}

struct Section {
    id: &'static str,
    title: Html,
    body: Html,
}

impl<'p> Page<'p> {
    pub(super) fn new(
        answers: &'p Answers<'p>,
        views: Views<'p>,
        has_dots: bool,
        spelling: Spelling,
    ) -> Self {
        Self { answers, views, has_dots, spelling, headlines: Vec::new() }
    }

    pub(super) fn body(&mut self, scope: &Scope, reading: &Reading, command: &str) -> Html {
        let (answers, mut sections) = (self.answers, Vec::new());
        let mut add =
            |id: &'static str, title: Html, body: Html| sections.push(Section { id, title, body });
        if let Some(target) = &answers.target {
            add(
                "selection",
                html!("What goes with {}", name(answers.name(target.place))),
                self.target(target),
            );
        }
        if let Some((segments, by)) = answers.segments.as_ref().zip(scope.by) {
            let body = self.or_reason(segments, |page, compared| page.segments(compared, by));
            add("segments", html!("What differs by {}", name(answers.name(by))), body);
        }
        add("links", html!("Direct links"), self.or_reason(&answers.graph, Self::links));
        if let Some(lags) = &answers.lags {
            add("lags", html!("Which series leads"), self.or_reason(lags, Self::leads));
        }
        add("map", html!("Heat map"), self.heat_map());
        add("pairs", html!("Pairs"), self.pairs());
        add("hidden", html!("What a score hides"), self.hidden());
        add(
            "missed",
            html!("What a rank correlation misses"),
            self.or_reason(&answers.understated, |page, _| page.missed()),
        );
        add(
            "interactions",
            html!("Interactions"),
            self.or_reason(&answers.interactions, Self::interactions),
        );
        add("reading", html!("How the table was read"), self.reading(reading, command));
        let summary =
            Section { id: "findings", title: html!("Main findings"), body: self.summary() };
        sections.insert(usize::from(answers.target.is_some()), summary);

        let (mut contents, mut body) = (Html::default(), Html::default());
        for section in sections.into_iter().filter(|section| !section.body.is_empty()) {
            contents += html!("<a href=\"#{}\">{}</a> ", section.id, section.title);
            body += html!(
                "<section id={}><h2>{}</h2>\n{}</section>\n",
                section.id,
                section.title,
                section.body
            );
        }
        let (rows, columns) = (answers.study.rows(), answers.study.places().len());
        html!(
            "<p class=quiet>{} rows and {} columns studied</p>\n{}<nav aria-label=Contents>{}</nav>\n{}",
            rows,
            columns,
            self.notices(scope),
            contents,
            body
        )
    }

    fn or_reason<T>(
        &mut self,
        answer: &Result<T, Error>,
        show: impl FnOnce(&mut Self, &T) -> Html,
    ) -> Html {
        match answer {
            Ok(findings) => show(self, findings),
            Err(error) => html!("<p>This was not tested: {}.</p>", error.to_string()),
        }
    }
}

/// Some remarks of a question, as sentences.
fn remarks(findings: &Findings, is_told: impl Fn(&Remark) -> bool) -> Html {
    let told = findings.remarks.iter().filter(|remark| is_told(remark));
    told.map(|remark| html!("{}. ", remark.describe(Spelling::Flags))).collect()
}

fn figures(all: impl IntoIterator<Item = Html>) -> Html {
    html!("<div class=pictures>{}</div>", Html::from_iter(all))
}
