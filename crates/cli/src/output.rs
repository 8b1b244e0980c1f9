//! Rows of results, as a table, CSV or JSON.

use std::io::{self, BufWriter, Write};

use depmeter::{Entries, Findings, Spelling};
use serde_json::{Map, Value};

use crate::cell::{Cell, printable};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub(crate) enum Format {
    Table,
    Csv,
    Json,
    /// Graphviz, for `graph`
    Dot,
}

/// Writes one line to stderr. If nobody is listening, the work goes on.
pub(crate) fn remark(text: impl std::fmt::Display) {
    writeln!(io::stderr(), "{}", printable(&text.to_string())).ok();
}

pub(crate) fn show_remarks(findings: &Findings) {
    for one in &findings.remarks {
        remark(format_args!("{}.", one.describe(Spelling::Flags)));
    }
}

/// Prints the remarks to standard error, and the rows to standard output.
pub(crate) fn show(findings: &Findings, format: Format) -> io::Result<()> {
    show_remarks(findings);
    print(format, &header(findings), (0..findings.rows()).map(|row| cells(findings, row)))
}

pub(crate) fn header(findings: &Findings) -> Vec<&str> {
    findings.fields.iter().map(|field| field.name.as_str()).collect()
}

pub(crate) fn cells(findings: &Findings, row: usize) -> Vec<Cell> {
    let cell = |entries: &Entries| match entries {
        Entries::Columns(columns) => Cell::text(&findings.names[columns[row]]),
        Entries::Counts(counts) => Cell::Count(counts[row]),
        Entries::Numbers(numbers) => Cell::Number(numbers[row]),
        Entries::Text(texts) | Entries::Sets { texts, .. } => Cell::text(&texts[row]),
    };
    findings.fields.iter().map(|field| cell(&field.entries)).collect()
}

/// Prints rows under a header.
pub(crate) fn print(
    format: Format,
    header: &[&str],
    rows: impl Iterator<Item = Vec<Cell>>,
) -> io::Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    match format {
        Format::Table | Format::Dot => writeln!(out, "{}", crate::terminal::table(header, rows))?,
        Format::Csv => {
            let mut writer = csv::Writer::from_writer(&mut out);
            for row in std::iter::once(header.iter().map(Cell::text).collect()).chain(rows) {
                write_csv(&mut writer, &row)?;
            }
            writer.flush()?;
        }
        Format::Json => {
            write!(out, "[")?;
            for (index, row) in rows.enumerate() {
                write!(out, "{}\n{}", if index == 0 { "" } else { "," }, object(header, &row))?;
            }
            writeln!(out, "\n]")?;
        }
    }
    out.flush()
}

/// Prints each row as soon as it exists. JSON is one object a line.
pub(crate) struct Live {
    format: Format,
    header: &'static [&'static str],
    label_width: usize,
    csv: csv::Writer<io::Stdout>,
}

impl Live {
    /// For rows of a count, one of the labels, a number and some texts.
    pub(crate) fn start(
        format: Format,
        header: &'static [&'static str],
        labels: &[String],
    ) -> io::Result<Self> {
        let label_width = labels
            .iter()
            .map(|label| label.chars().count())
            .fold(header[1].len(), usize::max)
            .min(u16::MAX.into());
        let mut live =
            Self { format, header, label_width, csv: csv::Writer::from_writer(io::stdout()) };
        if format != Format::Json {
            live.print(&header.iter().map(Cell::text).collect::<Vec<_>>())?;
        }
        Ok(live)
    }

    pub(crate) fn print(&mut self, row: &[Cell]) -> io::Result<()> {
        // Standard output is flushed at the end of each line.
        let mut out = io::stdout().lock();
        match self.format {
            Format::Csv => write_csv(&mut self.csv, row).and_then(|()| self.csv.flush()),
            Format::Json => out.write_all(format!("{}\n", object(self.header, row)).as_bytes()),
            Format::Table | Format::Dot => {
                let [count, label, number, event, change, since, time] =
                    std::array::from_fn(|index| row[index].for_people());
                let width = self.label_width;
                let line = format!(
                    "{count:>8}  {label:width$}  {number:>7}  {event:20}  {change:8}  {since:19}  {time}"
                );
                writeln!(out, "{}", line.trim_end())
            }
        }
    }
}

fn write_csv(writer: &mut csv::Writer<impl Write>, row: &[Cell]) -> io::Result<()> {
    // The cause is unwrapped, so that a closed pipe is still seen as one.
    writer.write_record(row.iter().map(Cell::for_csv)).map_err(|error| match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    })
}

fn object(header: &[&str], row: &[Cell]) -> Value {
    header
        .iter()
        .zip(row)
        .map(|(&name, cell)| (name.to_owned(), cell.for_json()))
        .collect::<Map<_, _>>()
        .into()
}
