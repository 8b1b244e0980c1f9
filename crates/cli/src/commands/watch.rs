//! `depmeter watch`

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use depmeter::analysis::{self, Estimate, Monitor};
use depmeter::table::{Error, Kind, Legibility, Names, Stream, listed};
use depmeter::{AnyJoint, Measure, Remark, Spelling};
use depmeter_report::{Destination, Trace, check_output};

use super::duration;
use crate::cell::Cell;
use crate::common::Common;
use crate::input::{Reading, open, shown};
use crate::output::Live;
use crate::output::remark;

/// The layout is learnt from this many lines, or from a window if that is fewer, so nothing waits.
const HEAD: usize = 100;

const HEADER: &[&str] = &["row", "columns", "score", "event", "change", "since", "time"];

#[derive(clap::Args)]
pub(crate) struct Watch {
    /// Delimited text, compressed or not; `-` is standard input
    #[arg(default_value = "-")]
    file: PathBuf,
    /// The rows behind each estimate
    #[arg(long, value_name = "N")]
    window: usize,
    /// The rows from one estimate to the next [default: a twentieth of the window]
    #[arg(long, value_name = "N")]
    step: Option<usize>,
    /// A set of columns to watch; may repeat [default: all that hold numbers]
    #[arg(short, long, value_name = "COLS")]
    columns: Vec<String>,
    /// The measure of the score; alarms do not use it
    #[arg(short, long, value_name = "M", default_value = "mwp")]
    measure: String,
    /// The false alarms to accept in each window's worth of rows; 0 turns alarms off
    #[arg(long, value_name = "RATE", default_value_t = 0.01)]
    false_alarms: f64,
    /// The first rows, which are taken as normal [default: five windows]
    #[arg(long, value_name = "N")]
    learn: Option<usize>,
    /// Smooth the score: 0 is none, and 0.9 keeps nine tenths of the previous value
    #[arg(long, value_name = "G", default_value_t = 0.0)]
    smooth: f64,
    /// The time for each estimate, such as 2ms; mwp and ksp then trade accuracy for it
    #[arg(long, value_name = "T", value_parser = duration)]
    budget: Option<Duration>,
    /// Draw the stream as .svg or .png, however it ends
    #[arg(long, value_name = "FILE")]
    plot: Option<Destination>,
    #[command(flatten)]
    reading: Reading,
}

impl Watch {
    pub(super) fn run(self, common: &Common) -> Result<()> {
        let measure = Measure::parse(&self.measure, common.seed)?;
        self.plot.iter().try_for_each(|plot| check_output(plot.path(), Some(&self.file)))?;
        let mut stream = self
            .reading
            .reader(common)?
            .stream(open(&self.file)?, HEAD.min(self.window))
            .with_context(|| shown(&self.file))?;
        let (used, mut monitor) = self.monitor(&stream, &measure)?;
        let plot = self
            .plot
            .clone()
            .map(|destination| Plot::start(destination, Trace::new(&monitor, &self.measure)))
            .transpose()?;
        let mut complaints = Complaints::default();
        let rows =
            self.follow(&mut stream, &used, &mut monitor, plot.as_deref(), &mut complaints, common);
        complaints.sum_up();
        plot.map_or(Ok(()), |plot| plot.save())?;
        let rows = rows?;
        ensure!(
            rows >= self.window,
            "the input ended after {rows} rows, before the first window of {}; \
             choose a smaller --window",
            self.window
        );
        if rows <= monitor.learning() && self.false_alarms > 0.0 {
            remark(format_args!(
                "All {rows} rows went into learning what is normal, so no alarm could be raised; \
                 choose a smaller --window or --learn."
            ));
        }
        Ok(())
    }

    /// Prints the estimates until the stream ends, and returns the number of its rows.
    fn follow(
        &self,
        stream: &mut Stream<'_>,
        used: &[usize],
        monitor: &mut Monitor<AnyJoint>,
        plot: Option<&Plot>,
        complaints: &mut Complaints,
        common: &Common,
    ) -> Result<usize> {
        let labels: Vec<String> =
            (0..monitor.subspaces().len()).map(|set| monitor.label(set)).collect();
        let mut out = Live::start(common.format, HEADER, &labels)?;
        let (mut rows, mut notes, mut row) = (0, vec![String::new(); labels.len()], Vec::new());
        let mut legibility = Legibility::default();
        while let Some(values) = stream.next_row(used) {
            if let Some(is_alarm) = legibility.take(values.as_ref().err()) {
                for label in &labels {
                    out.print(&unreadable(rows, label, is_alarm, legibility.since()))?;
                }
            }
            match values {
                Ok(values) => values.clone_into(&mut row),
                Err(error @ Error::Ragged { .. }) => {
                    complaints
                        .add("lines that were skipped", format_args!("Skipped a line: {error}"));
                    continue;
                }
                Err(error) => {
                    return Err(Spelling::Flags.explain(error)).with_context(|| shown(&self.file));
                }
            }
            rows += 1;
            for stray in stream.strays() {
                let Error::Stray { column, .. } = stray else { continue };
                let kind = format!("cells of `{column}` that could not be read");
                complaints.add(&kind, format_args!("Skipped a cell: {stray}"));
            }
            for estimate in monitor.push_at(&row, stream.time())? {
                // A state that lasts is mentioned once.
                let note = estimate.note(monitor.names());
                if !note.is_empty() && note != notes[estimate.subspace] {
                    let kind = format!("times that the score had this note: {note}");
                    complaints.add(&kind, format_args!("Row {}: {note}", estimate.row));
                }
                notes[estimate.subspace] = note;
                if let Some(plot) = plot {
                    plot.trace().add(monitor, &estimate);
                }
                let label = &labels[estimate.subspace];
                out.print(&cells(&estimate, label, monitor.names(), stream.time()))?;
            }
        }
        ensure!(
            !legibility.is_alarmed(),
            "{}: the lines from {} on could not be read",
            shown(&self.file),
            legibility.since()
        );
        Ok(rows)
    }

    /// The columns of the stream that are used, and a monitor of rows that hold just those.
    fn monitor(
        &self,
        stream: &Stream<'_>,
        measure: &Measure,
    ) -> Result<(Vec<usize>, Monitor<AnyJoint>)> {
        let names = stream.names().iter().map(String::as_str).collect::<Vec<_>>();
        let kinds = stream.kinds();
        let mut sets = self
            .columns
            .iter()
            .map(|list| names.iter().copied().collect::<Names<'_>>().positions(&[list]))
            .collect::<Result<Vec<_>, _>>()?;
        let (readings, aside): (Vec<usize>, Vec<usize>) =
            (0..names.len()).partition(|&index| stream.holds_readings(index));
        let mut summary = String::new();
        if sets.is_empty() {
            sets.push(readings);
            if !aside.is_empty() {
                let aside: Vec<&str> = aside.iter().map(|&index| names[index]).collect();
                summary = format!("; set aside {}", listed(&aside));
            }
        }
        let mut used = sets.concat();
        used.sort_unstable();
        used.dedup();
        if let Some(&index) = used.iter().find(|&&index| kinds[index] == Kind::Times) {
            bail!(
                "column `{}` holds times, which a stream already has as its order; leave it out",
                names[index]
            );
        }
        let places = |set: Vec<usize>| {
            set.iter().map(|index| used.partition_point(|other| other < index)).collect()
        };
        let watch = analysis::Watch::new(self.window)
            .step(self.step)
            .smoothing(self.smooth)
            .false_alarms(self.false_alarms)
            .learning(self.learn)
            .budget(self.budget)
            .subspaces(sets.into_iter().map(places).collect())
            .categorical(
                (0..used.len()).filter(|&place| kinds[used[place]] == Kind::Categories).collect(),
            );
        let monitor = watch
            .start(measure.joint(), used.iter().map(|&index| names[index].to_owned()).collect())?;
        remark(format_args!(
            "Watching {} columns, and taking the first {} rows as normal{summary}.",
            used.len(),
            monitor.learning()
        ));
        if let Some(guess) = stream.guessed_encoding() {
            remark(format_args!(
                "Note that {}.",
                Remark::Encoding(guess).describe(Spelling::Flags)
            ));
        }
        Ok((used, monitor))
    }
}

fn cells(estimate: &Estimate, label: &str, names: &[String], time: Option<&str>) -> [Cell; 7] {
    let cause = estimate.cause.as_ref();
    [
        Cell::Count(estimate.row as usize),
        Cell::text(label),
        Cell::Number(estimate.score.as_ref().ok().copied()),
        Cell::Text(estimate.event.map(|event| event.describe(names)).unwrap_or_default()),
        Cell::Text(cause.map(|cause| cause.change.to_string()).unwrap_or_default()),
        Cell::Text(cause.map(|cause| cause.since.to_string()).unwrap_or_default()),
        Cell::text(time.unwrap_or_default()),
    ]
}

/// The line for a stream that has become unreadable, or readable again.
fn unreadable(row: usize, label: &str, is_alarm: bool, since: u64) -> [Cell; 7] {
    [
        Cell::Count(row),
        Cell::text(label),
        Cell::Number(None),
        Cell::text(if is_alarm { "alarm: input" } else { "recovered: input" }),
        Cell::text("unreadable"),
        Cell::Text(if is_alarm { format!("line {since}") } else { String::new() }),
        Cell::text(""),
    ]
}

/// Trouble that may come with every row. Each kind is told the first few times, and then counted.
#[derive(Default)]
struct Complaints {
    counts: BTreeMap<String, u64>,
}

impl Complaints {
    const TOLD: u64 = 3;

    /// A stream that never ends must not grow this list for ever.
    const KINDS: usize = 1000;

    fn add(&mut self, kind: &str, complaint: impl std::fmt::Display) {
        let is_listed = self.counts.len() < Self::KINDS || self.counts.contains_key(kind);
        let kind = if is_listed { kind } else { "other complaints" };
        let count = self.counts.entry(kind.to_owned()).or_default();
        *count += 1;
        if *count <= Self::TOLD {
            remark(format_args!("{complaint}."));
        } else if *count >= 100 && *count == 10_u64.pow(count.ilog10()) {
            remark(format_args!("So far there are {count} {kind}."));
        }
    }

    fn sum_up(&self) {
        for (kind, count) in self.counts.iter().filter(|(_, count)| **count > Self::TOLD) {
            remark(format_args!("In all there were {count} {kind}."));
        }
    }
}

/// The figure of a stream. Ctrl-C and SIGTERM save it too, since a pipe may never end.
struct Plot {
    destination: Destination,
    trace: Mutex<Trace>,
}

impl Plot {
    fn start(destination: Destination, trace: Trace) -> Result<Arc<Self>> {
        let plot = Arc::new(Self { destination, trace: Mutex::new(trace) });
        let shared = Arc::clone(&plot);
        ctrlc::set_handler(move || {
            shared.save().unwrap_or_else(|error| remark(format_args!("error: {error:#}")));
            std::process::exit(130);
        })?;
        Ok(plot)
    }

    fn trace(&self) -> MutexGuard<'_, Trace> {
        self.trace.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn save(&self) -> Result<()> {
        Ok(self.destination.save(&self.trace().figure())?)
    }
}
