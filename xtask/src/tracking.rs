//! `cargo xtask tracking`

use std::f64::consts::SQRT_2;
use std::time::Instant;

use anyhow::Result;
use depmeter::Mwp;
use depmeter::analysis::{Event, Watch};
use depmeter_measure::Random;
use rayon::prelude::*;

use crate::chart::{self, Curve, Panel};
use crate::output::{Output, Table, progress};
use crate::trial::{mean, seed_of};

const WINDOW: usize = 500;
const QUIET_WINDOWS: usize = 100;
const FADING_WINDOWS: usize = 50;
const MEMORIES: [f64; 3] = [0.0, 0.95, 0.99];

/// The reference estimate's iterations, which leave it a Monte Carlo error near 0.007.
const REFERENCE: usize = 2000;

#[derive(clap::Args)]
pub(crate) struct Tracking {
    /// Streams behind each figure for the alarms
    #[arg(long, value_name = "N", default_value_t = 100)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..))]
    reps: u16,
    /// The window of those streams
    #[arg(long, value_name = "N", default_value_t = WINDOW as u16)]
    #[arg(value_parser = clap::value_parser!(u16).range(20..))]
    window: u16,
    /// The rows over which the link fades
    #[arg(long, value_name = "N", default_value_t = 10_000)]
    #[arg(value_parser = clap::value_parser!(u32).range(WINDOW as i64..=1_000_000))]
    rows: u32,
    /// Leave out the cost, so that the output depends on the seed alone
    #[arg(long)]
    no_timing: bool,
}

/// Three sensors with unit variance. `link` is the share of a common signal in each, and `memory`
/// the correlation of everything from one row to the next. Curved, two of the sensors follow the square
/// and the size of the signal.
fn sensors(
    rows: usize,
    memory: f64,
    is_curved: bool,
    link: impl Fn(usize, usize) -> f64,
    seed: u64,
) -> Vec<[f64; 3]> {
    let mut random = Random::new(seed, "sensors", 0);
    let mut state = [(); 4].map(|()| random.normal());
    let row = |row: usize| {
        state =
            state.map(|value| memory * value + (1.0 - memory * memory).sqrt() * random.normal());
        let z = state[3];
        let signals =
            if is_curved { [z, (z * z - 1.0) / SQRT_2, (z.abs() - 0.8) / 0.6] } else { [z; 3] };
        [0, 1, 2].map(|sensor| {
            link(row, sensor).sqrt() * signals[sensor]
                + (1.0 - link(row, sensor)).sqrt() * state[sensor]
        })
    };
    (0..rows).map(row).collect()
}

/// Each with its row.
type Events = Vec<(u64, Event)>;

/// The latest score after each row, from the first full window on, and the events.
fn follow(watch: Watch, measure: Mwp, rows: &[[f64; 3]]) -> Result<(Vec<f64>, Events)> {
    let mut monitor = watch.start(measure, vec![String::new(); 3])?;
    let mut scores = Vec::new();
    let mut events = Vec::new();
    for row in rows {
        let mut latest = scores.last().copied();
        for estimate in monitor.push(row)? {
            events.extend(estimate.event.map(|event| (estimate.row, event)));
            latest = Some(estimate.score?);
        }
        scores.extend(latest);
    }
    Ok((scores, events))
}

impl Tracking {
    pub(crate) fn run(self, output: &Output, seed: u64) -> Result<()> {
        let length = self.rows as usize;
        let fading =
            |row: usize, _| 0.9 * (1.0 - 1.2 * row as f64 / length as f64).max(0.0).powi(2);
        let rows = sensors(length, 0.0, false, fading, seed);
        let scores = |step: usize, measure: Mwp| -> Result<Vec<f64>> {
            let watch = Watch::new(WINDOW).step(Some(step)).false_alarms(0.0);
            let (scores, _) = follow(watch, measure, &rows)?;
            Ok(scores)
        };
        let curve = |scores: &[f64]| {
            (WINDOW..)
                .zip(scores)
                .step_by(10)
                .map(|(row, &score)| (row as f64, score))
                .collect::<Curve>()
        };
        let reference = scores(1, Mwp::default().iterations(REFERENCE).seed(!seed))?;
        let mut table = Table::new(&["step", "iterations"], ["mean_error", "microseconds_a_row"]);
        let mut curves = vec![("reference".to_owned(), curve(&reference))];
        for (step, iterations) in [1, 10, 100, 500]
            .into_iter()
            .flat_map(|step| [5, 50, 500].map(|iterations| (step, iterations)))
        {
            let (start, measure) = (Instant::now(), Mwp::default().iterations(iterations));
            let run = |run| scores(step, measure.seed(seed_of(seed, "slices", run)));
            let runs: Vec<Vec<f64>> = (0..5).map(run).collect::<Result<_>>()?;
            let cost = if self.no_timing {
                String::new()
            } else {
                format!("{:.2}", 1e6 * start.elapsed().as_secs_f64() / (runs.len() * length) as f64)
            };
            let error = mean(runs.iter().flat_map(|scores| {
                scores.iter().zip(&reference).map(|(score, reference)| (score - reference).abs())
            }));
            table.push(&[step, iterations], [format!("{error:.3}"), cost]);
            if [(10, 5), (10, 50), (500, 50)].contains(&(step, iterations)) {
                curves.push((format!("Δ {step}, M {iterations}"), curve(&runs[0])));
            }
        }
        output.csv("tracking", &table)?;
        let title = "A fading link, every Δ rows with M iterations";
        let panel = Panel::new(title, ("row", false), ("MWP", false), curves);
        output.figure("tracking", &chart::grid(&[panel], 1))?;
        let about = format!(
            "Three sensors whose link fades over {length} rows, in a window of {WINDOW}. The \
             error is to MWP with {REFERENCE} iterations at every row."
        );
        output.markdown(
            "tracking",
            &[
                "# Tracking".to_owned(),
                about,
                table.markdown(),
                "## Alarms".to_owned(),
                self.alarms(seed)?.markdown(),
            ],
        )
    }

    fn alarms(&self, seed: u64) -> Result<Table> {
        let mut table = Table::new(
            &["link", "shape", "memory"],
            [
                "false alarms in 100 windows",
                "noise named within a window",
                "a swap",
                "recovered in a fade",
            ],
        );
        let links = [(0.9, false), (0.6, false), (0.9, true), (0.6, true), (0.0, false)];
        let bar = progress("alarms", links.len() * MEMORIES.len());
        for (link, is_curved) in links {
            for memory in MEMORIES {
                let stream = Stream { link, is_curved, memory, window: self.window.into() };
                let trial = |run| stream.trial(run % 3, seed_of(seed, "alarms", run));
                let trials: Vec<Trial> =
                    (0..self.reps.into()).into_par_iter().map(trial).collect::<Result<_>>()?;
                let false_alarms = mean(trials.iter().map(|trial| trial.false_alarms as f64));
                let named = |is_named: fn(&Trial) -> bool| {
                    let share = mean(trials.iter().map(|trial| f64::from(is_named(trial))));
                    if link > 0.0 { format!("{:.0}%", 100.0 * share) } else { String::new() }
                };
                let shape = if is_curved { "curved" } else { "straight" };
                table.push(
                    &[&link.to_string(), shape, &memory.to_string()],
                    [
                        format!("{false_alarms:.2}"),
                        named(|trial| trial.names_noise),
                        named(|trial| trial.names_swap),
                        named(|trial| trial.recovers_in_fade),
                    ],
                );
                bar.inc(1);
            }
        }
        Ok(table)
    }
}

/// One row of the table of alarms.
#[derive(Clone, Copy)]
struct Stream {
    link: f64,
    is_curved: bool,
    memory: f64,
    window: usize,
}

/// What the alarms made of one stream: as it is, and with one sensor replaced.
struct Trial {
    false_alarms: usize,
    names_noise: bool,
    names_swap: bool,
    /// Whether a sensor whose link fades away is said to have recovered.
    recovers_in_fade: bool,
}

impl Stream {
    fn trial(self, broken: usize, seed: u64) -> Result<Trial> {
        let draw = |windows: usize, seed: u64| {
            sensors(windows * self.window, self.memory, self.is_curved, |_, _| self.link, seed)
        };
        let alarms = |rows: &[[f64; 3]]| -> Result<Events> {
            let mut events = self.events(rows)?;
            events.retain(|(_, event)| matches!(event, Event::Alarm(_)));
            Ok(events)
        };
        let (steady, start) = (draw(5 + QUIET_WINDOWS, seed), 10 * self.window);
        let names = |replacement: Vec<f64>| -> Result<bool> {
            let mut rows = steady[..start + self.window].to_vec();
            rows[start..].iter_mut().zip(replacement).for_each(|(row, value)| row[broken] = value);
            let first = alarms(&rows)?.into_iter().find(|&(row, _)| row > start as u64);
            Ok(first.is_some_and(|(_, event)| event == Event::Alarm(Some(broken))))
        };
        let mut noise = Random::new(seed, "fault", 0);
        Ok(Trial {
            false_alarms: alarms(&steady)?.len(),
            names_noise: names((0..self.window).map(|_| noise.normal()).collect())?,
            names_swap: names(draw(1, !seed).iter().map(|row| row[broken]).collect())?,
            recovers_in_fade: self.recovers_in_fade(broken, seed)?,
        })
    }

    fn events(self, rows: &[[f64; 3]]) -> Result<Events> {
        let watch = Watch::new(self.window).step(Some(self.window / 10));
        let (_, events) = follow(watch, Mwp::default().iterations(1), rows)?;
        Ok(events)
    }

    fn recovers_in_fade(self, broken: usize, seed: u64) -> Result<bool> {
        let (start, length) = (6 * self.window, FADING_WINDOWS * self.window);
        let link = |row: usize, sensor: usize| {
            let left = 1.0 - row.saturating_sub(start) as f64 / length as f64;
            if sensor == broken { self.link * left * left } else { self.link }
        };
        let events =
            self.events(&sensors(start + length, self.memory, self.is_curved, link, seed))?;
        Ok(events.iter().any(|&(_, event)| event == Event::Recovered(Some(broken))))
    }
}
