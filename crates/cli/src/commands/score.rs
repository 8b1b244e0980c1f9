//! `depmeter score`

use anyhow::{Result, anyhow, bail};
use depmeter::{AdaptiveRdc, Error, Measure, Null, Question, Report, Sample, Takes};

use super::testing;
use crate::input::{Source, find};
use crate::output::{self, Cell};
use crate::plot::{self, Destination};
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
    /// Draw the data and the transforms that ardc fits to them, as .svg or .png
    #[arg(long, value_name = "FILE")]
    plot: Option<Destination>,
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
            let answer = match is_usual && text != USUAL[0] && !question.is_quick(measure, 1) {
                true => {
                    Err(Error::undefined(format!("slow at this size; ask for it with -m {text}")))
                }
                false => question.answer(
                    measure,
                    testing(self.permutations, common, Some(&progress::bar(text))),
                ),
            };
            let (score, p_value, note) = match answer {
                Ok(report) => {
                    (Some(report.score), report.p_value, self.note(&question, measure, &report))
                }
                Err(Error::Unordered { .. }) if is_usual => continue,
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

    /// Reads the columns, and draws them if that is asked for.
    fn question(&self, common: &Common) -> Result<Question<'static>> {
        let input = self.source.read(common)?;
        let names = input.names();
        let x = find(&names, &self.x)?;
        let named = [x.clone(), find(&names, &self.y)?, find(&names, &self.columns)?].concat();
        let plotted = match (&self.plot, x.len(), named.len()) {
            (None, ..) => None,
            (Some(destination), 1.., _) | (Some(destination), 0, 2) => {
                Some((destination, [0, x.len().max(1)].map(|place| input.plotted(named[place]))))
            }
            _ => bail!("--plot needs two sides; name them with -x and -y"),
        };
        let frame = input.into_frame(&named, named.is_empty())?;
        let all: Vec<usize> = (0..frame.series().len()).collect();
        let sample = frame.complete(&all)?;
        if x.is_empty() && all.len() > 2 {
            return Ok(Question::Among(sample));
        }
        let (x, y) = all.split_at(x.len().max(1));
        let (x, y) = (sample.select(x)?, sample.select(y)?);
        if let Some((destination, values)) = plotted {
            let keep = frame.complete_rows(&all)?;
            let [across, up] = values.map(|values| {
                (0..values.len())
                    .filter(|&row| keep.as_ref().is_none_or(|keep| keep[row]))
                    .map(|row| values[row])
                    .collect::<Vec<_>>()
            });
            let name = |side: &Sample<'_>| side.column(0).name().to_owned();
            destination.save(&plot::transforms(
                &AdaptiveRdc.fit(&x, &y)?,
                [&across, &up],
                [name(&x), name(&y)],
            ))?;
        }
        Ok(Question::Between(x, y))
    }

    fn note(&self, question: &Question<'_>, measure: &Measure, report: &Report) -> String {
        let about = match (question, measure) {
            (Question::Between(x, y), Measure::Ardc(ardc)) if report.score > 0.0 => {
                ardc.resolution(x, y).ok().map(|[x, y]| format!("resolution {x} by {y}"))
            }
            (Question::Between(..), _)
                if measure.about().takes == Takes::Set && question.width() > 2 =>
            {
                Some("scores all columns jointly".to_owned())
            }
            _ => None,
        };
        let source = report.null.map(Null::note).or_else(|| {
            self.permutations.is_none().then(|| "for a p-value pass --permutations 999".to_owned())
        });
        about
            .into_iter()
            .chain(source)
            .filter(|part| !part.is_empty())
            .collect::<Vec<_>>()
            .join("; ")
    }
}
