//! `depmeter pairs`

use anyhow::{Result, ensure};
use depmeter::analysis::{Baseline, Frame, Matrix, Pair, Screened};
use depmeter::compare::Spearman;
use depmeter::{Measure, PairMeasure};

use super::{remark_if_cut, testing, top};
use crate::input::Source;
use crate::output::{self, Cell};
use crate::plot::{self, Destination};
use crate::{Common, progress, remark};

#[derive(clap::Args)]
pub(crate) struct Pairs {
    /// The measure, with any settings
    #[arg(short, long, value_name = "M", default_value = "ardc")]
    measure: String,
    /// Use only these columns [default: all that vary and are no identifiers]
    #[arg(short, long, value_name = "COLS")]
    columns: Vec<String>,
    /// Pair only this column with each other
    #[arg(long, value_name = "COL", conflicts_with_all = ["matrix", "plot"])]
    target: Option<String>,
    /// Keep only the discoveries at this false discovery rate, such as 0.05
    #[arg(long, value_name = "Q")]
    fdr: Option<f64>,
    /// Keep only the strongest; memory then stays bounded
    #[arg(long, value_name = "N", conflicts_with = "matrix")]
    top: Option<usize>,
    /// Show the discoveries that Spearman's correlation understates, by the size of the gap
    #[arg(long, conflicts_with_all = ["matrix", "plot"])]
    missed: bool,
    /// Print the scores as a square
    #[arg(long)]
    matrix: bool,
    /// Draw a clustered heat map, as .svg or .png
    #[arg(long, value_name = "FILE")]
    plot: Option<Destination>,
    /// Take every p-value from this many permutations; 0 gives scores alone
    #[arg(long, value_name = "N")]
    permutations: Option<usize>,
    #[command(flatten)]
    source: Source,
}

impl Pairs {
    pub(super) fn run(self, common: &Common) -> Result<()> {
        let measure = Measure::parse(&self.measure, common.seed)?;
        let fdr = self.fdr.or(self.missed.then_some(0.05));
        ensure!(
            fdr.is_none() || self.permutations != Some(0),
            "a false discovery rate needs p-values; leave out --permutations 0"
        );
        let (frame, target) =
            self.source.read(common)?.with_target(&self.columns, self.target.as_deref())?;
        let width = frame.series().len() as u64;
        ensure!(
            self.plot.is_none() || width <= plot::MAX_COLUMNS,
            "a heat map shows at most {} columns, not {width}; choose some with -c",
            plot::MAX_COLUMNS
        );

        let mut found = self.screen(&measure, fdr, &frame, target, common)?;
        if self.is_square() {
            let matrix = Matrix::new(&measure.pair(), &frame, &found.pairs, measure.is_symmetric());
            let names: Vec<&str> = frame.series().iter().map(|series| series.name()).collect();
            if let Some(destination) = &self.plot {
                destination.save(&plot::heat_map(&matrix, &names, &self.measure))?;
            }
            if self.matrix {
                return print_matrix(&matrix, &names, common);
            }
            found.pairs.truncate(top(self.top, common).unwrap_or(usize::MAX));
        }
        if let Some(fdr) = fdr.filter(|_| found.pairs.is_empty()) {
            remark(format_args!("No such pair at a false discovery rate of {fdr}."));
        }
        remark_if_cut(self.top, found.pairs.len(), found.total);
        let mut header = vec!["x", "y", "score", "n", "p_value", "q_value", "note"];
        header.extend(self.missed.then_some("spearman"));
        Ok(output::print(common.format, &header, found.pairs.iter().map(|pair| row(&frame, pair)))?)
    }

    /// Whether every pair is needed, however few are listed.
    fn is_square(&self) -> bool {
        self.matrix || self.plot.is_some()
    }

    fn screen(
        &self,
        measure: &Measure,
        fdr: Option<f64>,
        frame: &Frame<'_>,
        target: Option<usize>,
        common: &Common,
    ) -> Result<Screened> {
        let width = frame.series().len() as u64;
        let total = if target.is_some() { width - 1 } else { width * (width - 1) / 2 };
        let count = if self.matrix && fdr.is_none() { Some(0) } else { self.permutations };
        let spearman: Baseline<'_> = &|x, y| Spearman.score(x, y);
        let found = measure
            .pairs(frame.rows(), total, frame.structure(), testing(count, common, None))
            .target(target)
            .fdr(fdr)
            .top(top(self.top, common).filter(|_| !self.is_square()))
            .beyond(self.missed.then_some(spearman))
            .progress(&progress::bar("pairs"))
            .run(&measure.pair(), frame)?;
        if found.untested > 0 && count != Some(0) {
            let cause =
                format!("{} pairs have no p-value, since permuting them is slow", found.untested);
            ensure!(fdr.is_none(), "{cause}; pass --permutations 999");
            remark(format_args!("{cause}; for them pass --permutations 999."));
        }
        Ok(found)
    }
}

fn print_matrix(matrix: &Matrix, names: &[&str], common: &Common) -> Result<()> {
    // In JSON, a column of the same name would replace it.
    let mut corner = "column".to_owned();
    while names.contains(&corner.as_str()) {
        corner.push('_');
    }
    let rows = names.iter().zip(matrix.rows()).map(|(name, row)| {
        [Cell::text(name)].into_iter().chain(row.iter().copied().map(Cell::Number)).collect()
    });
    Ok(output::print(common.format, &[&[corner.as_str()], names].concat(), rows)?)
}

fn row(frame: &Frame<'_>, pair: &Pair) -> Vec<Cell> {
    let name = |index: usize| Cell::text(frame.series()[index].name());
    let numbers = [
        Cell::Number(pair.score.as_ref().ok().copied()),
        Cell::Count(pair.n),
        Cell::Number(pair.p_value),
        Cell::Number(pair.q_value),
    ];
    [name(pair.x), name(pair.y)]
        .into_iter()
        .chain(numbers)
        .chain([Cell::Text(pair.note())])
        .chain(pair.baseline.map(|score| Cell::Number(Some(score))))
        .collect()
}
