//! From a file and the names on the command line to a study.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};
use depmeter::table::{DateOrder, Decimal, Reader};
use depmeter::{Scope, Spelling, Study};

use crate::{Common, remark};

/// The columns that a command names.
#[derive(Default)]
pub(crate) struct Named<'n> {
    pub(crate) columns: &'n [String],
    pub(crate) against: &'n [String],
    pub(crate) target: Option<&'n str>,
}

#[derive(Args)]
pub(crate) struct Source {
    /// A table: CSV, TSV, Parquet or Excel, gzipped or not; `-` is standard input
    file: PathBuf,
    /// The rows are a time series, so test them as one
    #[arg(long, conflicts_with = "group", help_heading = "Rows that are not independent")]
    ordered: bool,
    /// Rows that share a value of this column belong together, as one patient's do
    #[arg(long, value_name = "COL", help_heading = "Rows that are not independent")]
    group: Option<String>,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Args)]
pub(crate) struct Reading {
    /// Read these columns as categories
    #[arg(long, value_name = "COLS", help_heading = "Reading")]
    categorical: Vec<String>,
    /// Whether the first row holds the names [default: find out]
    #[arg(long, value_name = "yes|no", help_heading = "Reading")]
    #[arg(value_parser = clap::builder::BoolishValueParser::new(), hide_possible_values = true)]
    header: Option<bool>,
    /// The decimal mark [default: find out]
    #[arg(long, help_heading = "Reading")]
    decimal: Option<Mark>,
    /// How to read 01/02/2024 [default: find out]
    #[arg(long, help_heading = "Reading")]
    dates: Option<Order>,
    /// The sheet of a workbook [default: the largest]
    #[arg(long, value_name = "NAME", help_heading = "Reading")]
    sheet: Option<String>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Mark {
    Point,
    Comma,
}

#[derive(Clone, Copy, ValueEnum)]
enum Order {
    DayFirst,
    MonthFirst,
}

impl Reading {
    pub(crate) fn reader(&self, common: &Common) -> Reader {
        let reader = Reader::default()
            .header(self.header)
            .sheet(self.sheet.clone())
            .decimal(self.decimal.map(|mark| match mark {
                Mark::Point => Decimal::Point,
                Mark::Comma => Decimal::Comma,
            }))
            .date_order(self.dates.map(|order| match order {
                Order::DayFirst => DateOrder::DayFirst,
                Order::MonthFirst => DateOrder::MonthFirst,
            }));
        let reader = common.na.iter().fold(reader, |reader, token| reader.missing(token));
        let categorical =
            self.categorical.iter().flat_map(|list| list.split(',').chain([list.as_str()]));
        categorical.fold(reader, |reader, name| reader.categorical(name.trim()))
    }
}

impl Source {
    /// Reads the table, and says in one line what was read and what was set aside.
    pub(crate) fn study(&self, named: Named<'_>, common: &Common) -> Result<Study<'static>> {
        let length = self.file.metadata().map_or(0, |file| file.len());
        let (reader, file) = (self.reading.reader(common), open(&self.file)?);
        let table = Reader::check_length(length)
            .and_then(|()| reader.read(file))
            .map_err(|error| Spelling::Flags.explain(error))
            .with_context(|| shown(&self.file))?;
        let names = table.names();
        for index in names.positions(&self.reading.categorical)? {
            let column = &table.columns[index];
            let is_text = matches!(column.values(), Ok(depmeter::table::Values::Categories { .. }));
            ensure!(is_text, "--categorical needs the exact name `{}`", column.name);
        }
        let scope = Scope {
            group: self.group.as_deref().map(|name| names.position(name)).transpose()?,
            columns: names.positions(named.columns)?,
            against: names.positions(named.against)?,
            target: named.target.map(|name| names.position(name)).transpose()?,
            ordered: self.ordered,
            spelling: Spelling::Flags,
        };
        let study = Study::new(table, &scope)?;
        remark(study.summary());
        Ok(study.seed(common.seed))
    }
}

pub(crate) fn open(path: &Path) -> Result<Box<dyn Read + Send>> {
    if path == Path::new("-") {
        return Ok(Box::new(io::stdin()));
    }
    Ok(Box::new(File::open(path).with_context(|| format!("cannot open {}", path.display()))?))
}

pub(crate) fn shown(path: &Path) -> String {
    if path == Path::new("-") { "standard input".to_owned() } else { path.display().to_string() }
}
