//! `depmeter score`

use anyhow::{Result, anyhow};
use depmeter::{Error, Measure, Null, Permutations, Question, Report, Significance, Takes};

use crate::input::{Source, find};
use crate::output::{self, Cell};
use crate::{Common, progress};

/// Shown when no measure is named, as far as they suit the columns.
const USUAL: [&str; 9] =
    ["ardc", "rdc", "mwp", "ksp", "pearson", "spearman", "kendall", "dcor", "hsic"];

#[derive(clap::Args)]
pub(crate) struct Score {
    /// The columns of one side, comma separated
    #[arg(short, value_name = "COLS", requires = "y")]
    x: Vec<String>,
    /// The columns of the other side
    #[arg(short, value_name = "COLS", requires = "x")]
    y: Vec<String>,
    /// Score these columns jointly [default: all]
    #[arg(short, long, value_name = "COLS", num_args = 0..=1, conflicts_with_all = ["x", "y"])]
    columns: Vec<String>,
    /// A measure, with any settings, as in rdc:k=30,s=0.5; may repeat [default: the usual ones]
    #[arg(short, long, value_name = "M")]
    measure: Vec<String>,
    /// Take every p-value from this many permutations; 0 gives scores alone
    #[arg(long, value_name = "N")]
    permutations: Option<usize>,
    #[command(flatten)]
    source: Source,
}

impl Score {
    pub(super) fn run(self, common: &Common) -> Result<()> {
        let is_usual = self.measure.is_empty();
        let texts = if is_usual { USUAL.map(String::from).into() } else { self.measure.clone() };
        let measures = texts
            .iter()
            .map(|text| Measure::parse(text, common.seed))
            .collect::<Result<Vec<_>, _>>()?;
        let question = self.question(common)?;

        let (mut rows, mut refusals) = (Vec::new(), Vec::new());
        for (text, measure) in
            texts.iter().zip(&measures).filter(|(_, measure)| !is_usual || question.suits(measure))
        {
            let answer = if is_usual && text != USUAL[0] && !question.is_quick(measure, 1) {
                Err(Error::undefined(format!("slow at this size; ask for it with -m {text}")))
            } else {
                self.answer(&question, measure, common)
            };
            let (score, p_value, note) = match answer {
                Ok((score, report)) => (
                    Some(score),
                    report.as_ref().and_then(|report| report.p_value),
                    note(&question, measure, report),
                ),
                Err(error @ Error::Setting { .. }) => return Err(error.into()),
                Err(error) => {
                    if matches!(error, Error::TooLarge { .. } | Error::ColumnCount { .. }) {
                        refusals.push(anyhow!("{text}: {error}"));
                    }
                    (None, None, error.to_string())
                }
            };
            rows.push(vec![
                Cell::text(text),
                Cell::Number(score),
                Cell::Count(question.rows()),
                Cell::Number(p_value),
                Cell::Text(note),
            ]);
        }
        if refusals.len() == rows.len() {
            return Err(refusals.remove(0));
        }
        Ok(output::print(
            common.format,
            &["measure", "score", "n", "p_value", "note"],
            rows.into_iter(),
        )?)
    }

    fn question(&self, common: &Common) -> Result<Question<'static>> {
        let input = self.source.read(common)?;
        let names = input.names();
        let x = find(&names, &self.x)?;
        let named = [x.clone(), find(&names, &self.y)?, find(&names, &self.columns)?].concat();
        let frame = input.into_frame(&named, named.is_empty())?;
        let all: Vec<usize> = (0..frame.series().len()).collect();
        let sample = frame.complete(&all)?;
        Ok(match x.len() {
            0 => Question::Among(sample),
            split => {
                Question::Between(sample.select(&all[..split])?, sample.select(&all[split..])?)
            }
        })
    }

    fn answer(
        &self,
        question: &Question<'_>,
        measure: &Measure,
        common: &Common,
    ) -> Result<(f64, Option<Report>), Error> {
        let bar = progress::bar(measure.about().name);
        let significance = match self.permutations {
            Some(0) => return Ok((question.score(measure)?, None)),
            Some(count) => Significance::Permutations(
                Permutations::new(count).seed(common.seed).progress(&bar),
            ),
            None => {
                Significance::Automatic(Permutations::default().seed(common.seed).progress(&bar))
            }
        };
        question.answer(measure, significance).map(|report| (report.score, Some(report)))
    }
}

fn note(question: &Question<'_>, measure: &Measure, report: Option<Report>) -> String {
    let is_pooled = measure.about().takes == Takes::Set
        && matches!(question, Question::Between(..))
        && question.width() > 2;
    let source = report.and_then(|report| match report.null {
        None => Some("for a p-value pass --permutations 999".to_owned()),
        Some(Null::Permutations(count)) => Some(format!("p from {count} permutations")),
        Some(_) => None,
    });
    let notes: Vec<String> = is_pooled
        .then(|| "scores all columns jointly".to_owned())
        .into_iter()
        .chain(source)
        .collect();
    notes.join("; ")
}
