//! From a file and the names on the command line to a frame.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use clap::{Args, ValueEnum};
use depmeter::analysis::{Frame, Series};
use depmeter_table::{self as table, DateOrder, Decimal, Reader, Table, Values};
use rayon::prelude::*;

use crate::{Common, remark};

/// A longer list of names in a message is cut short.
const NAMES_SHOWN: usize = 12;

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
    pub(crate) fn read(&self, common: &Common) -> Result<Input> {
        let length = self.file.metadata().map_or(0, |file| file.len());
        let (reader, file) = (self.reading.reader(common), open(&self.file)?);
        let table = Reader::check_length(length).and_then(|()| reader.read(file));
        let table = table.map_err(with_mend).with_context(|| shown(&self.file))?;
        let mut input = Input { table, is_ordered: self.ordered, group: None };
        let names = input.names();
        for index in find(&names, &self.reading.categorical)? {
            if !matches!(input.table.columns[index].values, Ok(Values::Categories { .. })) {
                bail!("--categorical needs the exact name `{}`", names[index]);
            }
        }
        input.group = self.group.as_deref().map(|name| find_one(&names, name)).transpose()?;
        Ok(input)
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

/// A table that has been read.
pub(crate) struct Input {
    table: Table,
    is_ordered: bool,
    group: Option<usize>,
}

impl Input {
    pub(crate) fn names(&self) -> Vec<&str> {
        self.table.columns.iter().map(|column| column.name.as_str()).collect()
    }

    /// A column as a figure shows it, with NaN for a missing value.
    pub(crate) fn plotted(&self, index: usize) -> Vec<f64> {
        match &self.table.columns[index].values {
            Ok(Values::Floats(values)) => values.clone(),
            Ok(Values::Integers(values) | Values::Times(values)) => {
                values.iter().map(|value| value.map_or(f64::NAN, |value| value as f64)).collect()
            }
            Ok(Values::Categories { codes, .. }) => {
                codes.iter().map(|code| code.map_or(f64::NAN, f64::from)).collect()
            }
            Err(_) => Vec::new(),
        }
    }

    /// The listed columns, or all usable ones, and the place of the target among them.
    pub(crate) fn with_target(
        self,
        lists: &[String],
        target: Option<&str>,
    ) -> Result<(Frame<'static>, Option<usize>)> {
        let names = self.names();
        let mut named = find(&names, lists)?;
        let target = target.map(|name| find_one(&names, name)).transpose()?;
        named.extend(target.filter(|target| !named.contains(target)));
        let place = named.iter().position(|&index| Some(index) == target);
        Ok((self.into_frame(&named, lists.is_empty())?, place))
    }

    /// The columns `named`, in that order. With `and_the_rest`, every other usable column follows.
    /// Says in one line what was read and what was set aside.
    pub(crate) fn into_frame(self, named: &[usize], and_the_rest: bool) -> Result<Frame<'static>> {
        let Table { columns, rows, form, .. } = self.table;
        let mut summary = format!("Read {rows} rows and {} columns ({form})", columns.len());
        let mut kept = named
            .iter()
            .map(|&index| series(columns[index].clone()))
            .collect::<Result<Vec<_>>>()?;
        let groups = self.group.map(|index| series(columns[index].clone())).transpose()?;
        if and_the_rest {
            let rest = columns
                .into_par_iter()
                .enumerate()
                .filter(|(index, _)| !named.contains(index) && Some(*index) != self.group);
            let rest: Vec<_> = rest
                .map(|(_, column)| series(column).map(|series| (series.unusable(), series)))
                .collect();
            let mut aside = Vec::new();
            for column in rest {
                match column? {
                    (Some(reason), series) => aside.push(format!("{} ({reason})", series.name())),
                    (None, series) => kept.push(series),
                }
            }
            if !aside.is_empty() {
                summary = format!("{summary}; set aside {}", listed(&aside));
            }
        }
        let assumption = match &groups {
            Some(groups) => format!("taken as grouped by {}", groups.name()),
            None => format!("taken as {}", if self.is_ordered { "ordered" } else { "independent" }),
        };
        remark(format_args!("{summary}; rows {assumption}."));
        if kept.len() < 2 {
            bail!("this needs two columns that vary, and has {}", kept.len());
        }
        let frame = Frame::new(kept)?;
        Ok(match groups {
            Some(groups) => frame.grouped(&groups)?,
            None if self.is_ordered => frame.ordered(),
            None => frame,
        })
    }
}

fn series(table::Column { name, values, .. }: table::Column) -> Result<Series<'static>> {
    Ok(match values.map_err(with_mend)? {
        Values::Floats(values) => Series::floats(name, values),
        Values::Integers(values) | Values::Times(values) => Series::integers(name, values),
        Values::Categories { codes, .. } => Series::categories(name, codes),
    }?)
}

/// Adds the option that gets past an error.
fn with_mend(error: table::Error) -> anyhow::Error {
    let mend = match &error {
        table::Error::Stray { .. } => {
            "correct it, give it to --na if it means missing, or give the column to --categorical"
        }
        table::Error::AmbiguousNumber { .. } => "pass --decimal point or --decimal comma",
        table::Error::AmbiguousDate { .. } => "pass --dates day-first or --dates month-first",
        table::Error::Ragged { .. } => {
            "complete the row, or quote any cell that holds the separator"
        }
        table::Error::Nested { .. } => "name the other columns with -c",
        _ => return error.into(),
    };
    anyhow!("{error}; {mend}")
}

/// The positions of the columns in comma-separated lists. A name may itself hold a comma.
pub(crate) fn find(names: &[&str], lists: &[String]) -> Result<Vec<usize>> {
    let most_parts = names.iter().map(|name| name.split(',').count()).max().unwrap_or(1);
    let mut found = Vec::new();
    for list in lists {
        let parts: Vec<&str> = list.split(',').collect();
        let mut rest = parts.as_slice();
        while !rest.is_empty() {
            let longest = (1..=rest.len().min(most_parts))
                .rev()
                .find_map(|len| Some((len, position(names, &rest[..len].join(","))?)));
            let Some((len, index)) = longest else {
                let wanted = rest[0].trim().to_lowercase();
                let alike: Vec<&str> = names
                    .iter()
                    .copied()
                    .filter(|name| name.to_lowercase().contains(&wanted))
                    .collect();
                bail!(
                    "there is no column `{}`; choose from {}",
                    rest[0],
                    listed(if alike.is_empty() { names } else { &alike })
                );
            };
            if found.contains(&index) {
                bail!("column `{}` is named twice; name it once", names[index]);
            }
            found.push(index);
            rest = &rest[len..];
        }
    }
    Ok(found)
}

fn find_one(names: &[&str], name: &str) -> Result<usize> {
    match find(names, &[name.to_owned()])?[..] {
        [index] => Ok(index),
        _ => bail!("`{name}` names several columns; name one"),
    }
}

/// The column of that name, or the only one that differs from it in case and spacing alone.
fn position(names: &[&str], wanted: &str) -> Option<usize> {
    let loose =
        |name: &str| name.to_lowercase().replace(|c: char| c.is_whitespace() || c == '_', "");
    names.iter().position(|name| *name == wanted.trim()).or_else(|| {
        let wanted = loose(wanted);
        let mut alike = (0..names.len()).filter(|&index| loose(names[index]) == wanted);
        alike.next().filter(|_| alike.next().is_none())
    })
}

pub(crate) fn listed(items: &[impl AsRef<str>]) -> String {
    let shown = items.iter().take(NAMES_SHOWN).map(AsRef::as_ref).collect::<Vec<_>>().join(", ");
    if items.len() > NAMES_SHOWN {
        format!("{shown} and {} more", items.len() - NAMES_SHOWN)
    } else {
        shown
    }
}
