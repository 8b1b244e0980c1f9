//! The direct links.

use depmeter_analysis::{Graph, Link, Links, Standing};
use depmeter_measure::{Error, PairMeasure};

use super::Study;
use crate::{Findings, Remark};

/// Which links [`Study::graph`] gives.
#[derive(Clone, Copy, Debug)]
pub struct GraphOptions {
    /// The false discovery rate at which a pair enters, and the level at which it stays. The default
    /// is 0.05.
    pub level: f64,
    /// Adds the other dependent pairs, each with the columns that explain it.
    pub all: bool,
}

impl Default for GraphOptions {
    fn default() -> Self {
        Self { level: 0.05, all: false }
    }
}

impl Study<'_> {
    /// Lists the links that no set of other columns explains away, strongest first. The fields are
    /// `x, y, score, n, p_value, note`, and with `all` also `explained_by`. A direct link has the
    /// score and the p-value of its least significant test.
    ///
    /// # Errors
    ///
    /// Those of [`Graph::run`].
    pub fn graph(
        &self,
        measure: &impl PairMeasure,
        options: &GraphOptions,
    ) -> Result<Findings, Error> {
        let graph = Graph::default().level(options.level).progress(self.callback());
        let found = graph.run(measure, &self.frame()?)?;
        let links = || {
            found.links.iter().filter(|link| options.all || link.standing != Standing::Explained)
        };

        let mut findings = self.findings();
        findings
            .remarks
            .extend(found.links.is_empty().then_some(Remark::NoDiscovery(options.level)));
        if found.not_exhausted > 0 {
            findings.remarks.push(Remark::NotExhausted(found.not_exhausted));
        }
        findings.standings = links().map(|link| link.standing).collect();
        findings.add_columns("x", links().map(|link| self.places[link.x]));
        findings.add_columns("y", links().map(|link| self.places[link.y]));
        findings.add_numbers("score", links().map(|link| link.report.score));
        findings.add_counts("n", links().map(|link| link.report.n));
        findings.add_numbers("p_value", links().map(|link| link.report.p_value));
        findings.add_text("note", links().map(|link| self.link_note(link, &found)));
        if options.all {
            let explained_by = |link: &Link| match link.standing {
                Standing::Explained => self.join(&link.given, ", "),
                _ => String::new(),
            };
            findings.add_text("explained_by", links().map(explained_by));
        }
        Ok(findings)
    }

    fn link_note(&self, link: &Link, found: &Links) -> String {
        match link.standing {
            Standing::Direct if !link.given.is_empty() => {
                format!("given {}", self.join(&link.given, ", "))
            }
            Standing::Joining => {
                "the likeliest of several links that explain each other".to_owned()
            }
            _ if found.stand_ins[link.x] == found.stand_ins[link.y] => format!(
                "near copies; {} stands for both",
                self.join(&[found.stand_ins[link.x]], "")
            ),
            _ => String::new(),
        }
    }
}

impl Findings {
    /// The links of a [graph](Study::graph) in Graphviz's language. Those that are explained away
    /// are dotted.
    pub fn to_dot(&self) -> String {
        let quoted = |text: &str| {
            let text = text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
            format!("\"{}\"", text.replace(char::is_control, " "))
        };
        let mut dot = "graph links {\n".to_owned();
        for row in 0..self.rows() {
            let [x, y] = ["x", "y"].map(|end| quoted(self.text(end, row).unwrap_or_default()));
            let score = self.number("score", row).unwrap_or(0.0);
            let style = match self.standings.get(row) {
                Some(Standing::Explained) => "style=dotted".to_owned(),
                _ => format!("penwidth={:.1}", 0.5 + 4.0 * score.abs()),
            };
            dot += &format!("  {x} -- {y} [label=\"{score:.2}\", {style}];\n");
        }
        dot + "}\n"
    }
}
