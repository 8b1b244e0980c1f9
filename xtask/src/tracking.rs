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

/// The reference estimate's iterations, which leave it a Monte Carlo error near 0.007.
const REFERENCE: usize = 2000;

#[derive(clap::Args)]
pub(crate) struct Tracking {
    /// Streams behind each figure for the alarms
    #[arg(long, value_name = "N", default_value_t = 100)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..))]
    reps: u16,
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
        let estimate = monitor.push(row)?.pop();
        events.extend(estimate.as_ref().and_then(|estimate| Some((estimate.row, estimate.event?))));
        scores.extend(
            estimate.map(|estimate| estimate.score).transpose()?.or(scores.last().copied()),
        );
    }
    Ok((scores, events))
}

impl Tracking {
    pub(crate) fn run(self, output: &Output, seed: u64) -> Result<()> {
        let length = self.rows as usize;
        let rows = sensors(
            length,
            0.0,
            false,
            |row, _| 0.9 * (1.0 - 1.2 * row as f64 / length as f64).max(0.0).powi(2),
            seed,
        );
        let scores = |step: usize, measure: Mwp| {
            Ok::<_, anyhow::Error>(
                follow(Watch::new(WINDOW).step(Some(step)).false_alarms(0.0), measure, &rows)?.0,
            )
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
            let (start, runs) = (Instant::now(), 5);
            let runs: Vec<Vec<f64>> = (0..runs)
                .map(|run| {
                    scores(
                        step,
                        Mwp::default().iterations(iterations).seed(seed_of(seed, "slices", run)),
                    )
                })
                .collect::<Result<_>>()?;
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
        output.figure(
            "tracking",
            &chart::grid(
                &[Panel::new(
                    "A fading link, every Δ rows with M iterations",
                    ("row", false),
                    ("MWP", false),
                    curves,
                )],
                1,
            ),
        )?;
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
            ["false alarms in 100 windows", "fault named within a window"],
        );
        let cases = [(0.9, false), (0.6, false), (0.9, true), (0.6, true), (0.0, false)]
            .into_iter()
            .flat_map(|(link, is_curved)| {
                [0.0, 0.95, 0.99].map(|memory| (link, is_curved, memory))
            });
        for (link, is_curved, memory) in progress("alarms", 15).wrap_iter(cases) {
            let events = |rows: &[[f64; 3]]| {
                Ok::<_, anyhow::Error>(
                    follow(Watch::new(WINDOW).step(Some(WINDOW / 10)), Mwp::default(), rows)?.1,
                )
            };
            let runs = (0..self.reps.into()).into_par_iter().map(|run| {
                let seed = seed_of(seed, "alarms", run);
                let fault = 10 * WINDOW;
                let broken = run % 3;
                let mut rows =
                    sensors((5 + QUIET_WINDOWS) * WINDOW, memory, is_curved, |_, _| link, seed);
                let false_alarms = events(&rows)?
                    .iter()
                    .filter(|event| matches!(event.1, Event::Alarm(_)))
                    .count();
                let mut noise = Random::new(seed, "fault", 0);
                rows.truncate(fault + WINDOW);
                rows[fault..].iter_mut().for_each(|row| row[broken] = noise.normal());
                let first = events(&rows)?
                    .into_iter()
                    .find(|event| event.0 > fault as u64 && matches!(event.1, Event::Alarm(_)));
                Ok((
                    false_alarms as f64,
                    f64::from(first.is_some_and(|event| event.1 == Event::Alarm(Some(broken)))),
                ))
            });
            let runs: Vec<(f64, f64)> = runs.collect::<Result<_>>()?;
            let named = if link > 0.0 {
                format!("{:.0}%", 100.0 * mean(runs.iter().map(|run| run.1)))
            } else {
                String::new()
            };
            table.push(
                &[
                    link.to_string().as_str(),
                    if is_curved { "curved" } else { "straight" },
                    &memory.to_string(),
                ],
                [format!("{:.2}", mean(runs.iter().map(|run| run.0))), named],
            );
        }
        Ok(table)
    }
}
