//! From a file and the names on the command line to a study.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::{Args, ValueEnum};
use depmeter::table::{DateOrder, Decimal, Names, Reader, Sampling, Table};
use depmeter::{Scope, Spelling, Study};
use depmeter_report::check_output;

use crate::common::Common;
use crate::output::remark;

/// The columns that a command names, and any file that it will write.
#[derive(Default)]
pub(crate) struct Named<'n> {
    pub(crate) columns: &'n [String],
    pub(crate) against: &'n [String],
    pub(crate) given: &'n [String],
    pub(crate) target: Option<&'n str>,
    pub(crate) by: Option<&'n str>,
    /// Whether the command takes the rows as a series in any case.
    pub(crate) is_series: bool,
    pub(crate) output: Option<&'n Path>,
}

#[derive(Args)]
pub(crate) struct Source {
    /// A table: CSV, TSV, Excel, Parquet, Feather or JSON lines, or a folder of parts; `-` is standard input
    pub(crate) file: PathBuf,
    /// Leave these columns out
    #[arg(long, value_name = "COLS")]
    exclude: Vec<String>,
    /// Read only a seeded sample of at most this many rows, keeping groups and stretches of time whole
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    sample: Option<u32>,
    /// Take each row as a separate observation [default: find out]
    #[arg(long, conflicts_with_all = ["ordered", "time", "group", "place"], help_heading = "How the rows relate")]
    independent: bool,
    /// The rows are a time series in the order of this column
    #[arg(long, value_name = "COL", help_heading = "How the rows relate")]
    time: Option<String>,
    /// The rows are a time series; with --group, one in each group
    #[arg(long, help_heading = "How the rows relate")]
    ordered: bool,
    /// Rows that share a value of this column belong together, as one patient's do; A,B for the combinations of two; repeat it for crossed groups
    #[arg(long, value_name = "COLS", help_heading = "How the rows relate")]
    group: Vec<String>,
    /// These columns give each row's place on a map, where near rows may be alike
    #[arg(long, value_name = "LAT,LON", help_heading = "How the rows relate")]
    place: Option<String>,
    /// Each row stands for as many equal rows as this column says
    #[arg(long, value_name = "COL", conflicts_with_all = ["weights", "sample"], help_heading = "How the rows relate")]
    counts: Option<String>,
    /// This column holds sampling weights, as a survey's does; --group then names its clusters
    #[arg(long, value_name = "COL", help_heading = "How the rows relate")]
    weights: Option<String>,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Args)]
pub(crate) struct Reading {
    /// Read these columns as categories
    #[arg(long, value_name = "COLS", help_heading = "Reading")]
    categorical: Vec<String>,
    /// Give a column's categories from lowest to highest, as in size=small,medium,large; may repeat
    #[arg(long, value_name = "COL=A,B", value_parser = category_order, help_heading = "Reading")]
    order: Vec<CategoryOrder>,
    /// Read these columns as numbers, even where they look like codes
    #[arg(long, value_name = "COLS", help_heading = "Reading")]
    numeric: Vec<String>,
    /// A value that is never missing, such as NA or -999; may repeat
    #[arg(long, value_name = "VALUE", allow_hyphen_values = true, help_heading = "Reading")]
    keep: Vec<String>,
    /// Keep rows of totals and means as data
    #[arg(long, help_heading = "Reading")]
    keep_totals: bool,
    /// Skip this many lines at the top
    #[arg(long, value_name = "N", default_value_t = 0, help_heading = "Reading")]
    skip: usize,
    /// The character between cells, or `tab` [default: find out]
    #[arg(long, value_name = "C", help_heading = "Reading")]
    separator: Option<String>,
    /// The encoding of the text, such as windows-1250 [default: find out]
    #[arg(long, value_name = "NAME", help_heading = "Reading")]
    encoding: Option<String>,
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
    /// The sheet of a workbook, or the file in a zip archive [default: the largest]
    #[arg(long, value_name = "NAME", help_heading = "Reading")]
    sheet: Option<String>,
}

#[derive(Clone)]
struct CategoryOrder {
    column: String,
    categories: Vec<String>,
}

/// The categories are a row of CSV, so that one with a comma can be quoted.
fn category_order(text: &str) -> Result<CategoryOrder, &'static str> {
    const FORM: &str = "write a column and its categories, as in size=small,medium,large";
    let (column, list) = text.split_once('=').ok_or(FORM)?;
    let mut rows = csv::ReaderBuilder::new().has_headers(false).from_reader(list.as_bytes());
    let categories = rows.deserialize().next().and_then(Result::ok).ok_or(FORM)?;
    Ok(CategoryOrder { column: column.to_owned(), categories })
}

#[derive(Clone, Copy, ValueEnum)]
enum Mark {
    Point,
    Comma,
}

#[derive(Clone, Copy, ValueEnum)]
enum Order {
    #[value(name = "day-first")]
    Day,
    #[value(name = "month-first")]
    Month,
    #[value(name = "year-first")]
    Year,
}

impl Reading {
    pub(crate) fn reader(&self, common: &Common) -> Result<Reader> {
        let mut reader = Reader::default()
            .separator(self.separator.as_deref())?
            .encoding(self.encoding.clone())
            .skip(self.skip)
            .keep_totals(self.keep_totals)
            .header(self.header)
            .sheet(self.sheet.clone())
            .decimal(self.decimal.map(|mark| match mark {
                Mark::Point => Decimal::Point,
                Mark::Comma => Decimal::Comma,
            }))
            .date_order(self.dates.map(|order| match order {
                Order::Day => DateOrder::DayFirst,
                Order::Month => DateOrder::MonthFirst,
                Order::Year => DateOrder::YearFirst,
            }));
        reader = common.na.iter().fold(reader, |reader, token| reader.missing(token));
        reader = self.keep.iter().fold(reader, |reader, token| reader.keep(token));
        for CategoryOrder { column, categories } in &self.order {
            reader = reader.order(column, categories);
        }
        reader = self.numeric.iter().fold(reader, |reader, list| reader.numeric(list));
        Ok(self.categorical.iter().fold(reader, |reader, list| reader.categorical(list)))
    }

    pub(crate) fn table(&self, reader: &Reader, file: &Path) -> Result<Table<'static>> {
        let table =
            if file == Path::new("-") { reader.read(io::stdin()) } else { reader.open(file) };
        let table =
            table.map_err(|error| Spelling::Flags.explain(error)).with_context(|| shown(file))?;
        reader.check_named(&table)?;
        Ok(table)
    }
}

impl Source {
    /// Reads the table, and says in one line what was read and what was set aside.
    pub(crate) fn study(&self, named: Named<'_>, common: &Common) -> Result<Study<'static>> {
        let (table, scope) = self.scoped(named, common)?;
        let study = Study::new(table, &scope)?;
        remark(study.summary());
        Ok(study.seed(common.seed))
    }

    pub(crate) fn scoped(
        &self,
        named: Named<'_>,
        common: &Common,
    ) -> Result<(Table<'static>, Scope)> {
        let table = self.table(&self.file, &named, common)?;
        let scope = self.scope(&table.names(), &named)?;
        Ok((table, scope))
    }

    /// Reads a file with these options, as far as the named columns need.
    pub(crate) fn table(
        &self,
        file: &Path,
        named: &Named<'_>,
        common: &Common,
    ) -> Result<Table<'static>> {
        named.output.map_or(Ok(()), |output| check_output(output, Some(file)))?;
        let sampling = |rows: u32| Sampling {
            rows: rows as usize,
            seed: common.seed,
            group: self.group.first().cloned(),
            ordered: self.ordered || self.time.is_some() || named.is_series,
            independent: self.independent,
        };
        let mut reader = self.reading.reader(common)?.sample(self.sample.map(sampling));
        if named.columns.is_empty() {
            reader = self.exclude.iter().fold(reader, |reader, list| reader.exclude(list));
        } else {
            let lists = named
                .columns
                .iter()
                .chain(named.against)
                .chain(named.given)
                .chain(&self.group)
                .chain(&self.place)
                .chain(&self.time)
                .chain(&self.counts)
                .chain(&self.weights);
            let lists = lists.map(String::as_str).chain(named.target).chain(named.by);
            reader = lists.fold(reader, Reader::only);
        }
        self.reading.table(&reader, file)
    }

    pub(crate) fn scope(&self, names: &Names<'_>, named: &Named<'_>) -> Result<Scope> {
        let place = |name: Option<&str>| name.map(|name| names.position(name)).transpose();
        let coordinates = |list: &String| {
            let both = names.positions(&[list])?.try_into();
            both.ok().context("--place takes two columns, as in --place latitude,longitude")
        };
        Ok(Scope {
            groups: self
                .group
                .iter()
                .map(|list| names.positions(&[list]))
                .collect::<Result<_, _>>()?,
            place: self.place.as_ref().map(coordinates).transpose()?,
            columns: names.positions(named.columns)?,
            against: names.positions(named.against)?,
            target: place(named.target)?,
            given: names.positions(named.given)?,
            exclude: names.positions(&self.exclude)?,
            time: place(self.time.as_deref())?,
            counts: place(self.counts.as_deref())?,
            weights: place(self.weights.as_deref())?,
            by: place(named.by)?,
            independent: self.independent,
            ordered: self.ordered,
            spelling: Spelling::Flags,
        })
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
