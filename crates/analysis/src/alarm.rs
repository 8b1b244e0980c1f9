//! What is normal for a subspace, and when it is no longer so.

use std::collections::VecDeque;

use depmeter_stattests::tails;

/// Windows that overlap more than this tell nothing new.
pub(crate) const CHECKS_A_WINDOW: usize = 10;

/// After the first rows, quiet windows go on refining the normal range until there are this many.
/// Then it is fixed, or a slow drift would become normal.
const REFINING_WINDOWS: f64 = 30.0;

/// Sliding windows give about this many independent looks at the spread of a score in each window's
/// worth of rows, and this many chances to stray far.
const FREEDOM_A_WINDOW: f64 = 1.5;
const CHANCES_A_WINDOW: f64 = 6.0;

/// Scores of autocorrelated rows have heavy tails, so no amount of learning makes them normal.
const MAX_FREEDOM: f64 = 10.0;

/// Scores are compared on Fisher's scale, atanh(SHRINK·score), where their spread hardly depends on
/// their level. Without the shrinking, the wobble of a near-perfect link would hide its loss.
const SHRINK: f64 = 0.7;

/// A smaller change on that scale is no news, however steady the score has been.
const LEAST_CHANGE: f64 = 0.1;

/// Autocorrelated rows now and then look strongly linked by chance, so a rise must go this much
/// further.
const ROOM_ABOVE: f64 = 1.7;

/// A strong link in slow data now and then sags much further than its usual spread suggests. So the
/// limit is up to this many times the interval, while that is less than the loss of most of the
/// link.
const SKEW: f64 = 4.0;
const MOST_OF_A_LINK: f64 = 0.6;

/// A score is back once it is within this share of its limit. Less than all of it prevents flicker.
const BACK: f64 = 0.6;

/// A change in the dependence, with the column most likely at fault. Between two columns that both
/// vary, there is no telling.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    /// The dependence has left its normal range.
    Alarm(Option<usize>),
    /// It has returned.
    Recovered(Option<usize>),
}

impl Event {
    pub(crate) fn map(self, rename: impl FnOnce(usize) -> usize) -> Self {
        match self {
            Self::Alarm(column) => Self::Alarm(column.map(rename)),
            Self::Recovered(column) => Self::Recovered(column.map(rename)),
        }
    }

    /// Such as `alarm: pressure`.
    pub fn describe(self, names: &[String]) -> String {
        let (Self::Alarm(column) | Self::Recovered(column)) = self;
        let word = if matches!(self, Self::Alarm(_)) { "alarm" } else { "recovered" };
        column
            .and_then(|column| names.get(column))
            .map_or(word.to_owned(), |name| format!("{word}: {name}"))
    }
}

/// The normal values of one score.
#[derive(Clone, Default)]
struct Normal {
    count: f64,
    mean: f64,
    squares: f64,
    was_undefined: bool,
    /// How far the score may stray, once enough is known.
    limit: Option<f64>,
}

impl Normal {
    fn learn(&mut self, score: Option<f64>) {
        let Some(score) = score else {
            self.was_undefined = true;
            return;
        };
        let deviation = score - self.mean;
        self.count += 1.0;
        self.mean += deviation / self.count;
        self.squares += deviation * (score - self.mean);
    }

    /// The distance from the mean, as a share of the limit.
    fn stray(&self, score: Option<f64>) -> f64 {
        match (self.limit, score) {
            (Some(limit), Some(score)) => {
                (self.mean - score).max((score - self.mean) / ROOM_ABOVE) / limit
            }
            (Some(_), None) if !self.was_undefined => 2.0,
            _ => 0.0,
        }
    }
}

pub(crate) struct Alarm {
    /// Each pair of columns.
    channels: Vec<([usize; 2], Normal)>,
    width: usize,
    /// The chance of one look at one channel to be false.
    tail: f64,
    /// In windows: from one check to the next, and the learning.
    interval: f64,
    learning: f64,
    checks: f64,
    learnt: f64,
    /// Scores wait a window before they count as normal, since a fault takes that long to show.
    waiting: VecDeque<Vec<Option<f64>>>,
    faults: Vec<Option<usize>>,
}

impl Alarm {
    pub(crate) fn new(width: usize, rate: f64, interval: f64, learning: f64) -> Self {
        let channels: Vec<_> = pairs(width).map(|pair| (pair, Normal::default())).collect();
        let tail = rate / channels.len() as f64 / CHANCES_A_WINDOW.min(1.0 / interval).max(1.0);
        Self {
            channels,
            width,
            tail,
            interval,
            learning,
            checks: 0.0,
            learnt: 0.0,
            waiting: VecDeque::new(),
            faults: Vec::new(),
        }
    }

    /// Takes the score of each channel. `is_dead` marks the columns that are stuck or missing.
    pub(crate) fn check(&mut self, scores: Vec<Option<f64>>, is_dead: &[bool]) -> Option<Event> {
        self.checks += 1.0;
        let scores: Vec<_> = scores
            .into_iter()
            .map(|score| score.map(|score| (SHRINK * score.clamp(-1.0, 1.0)).atanh()))
            .collect();
        if self.windows(self.checks) <= self.learning + 1e-9 {
            self.learn(&scores);
            return None;
        }
        let strays: Vec<f64> = self
            .channels
            .iter()
            .zip(&scores)
            .map(|(channel, &score)| channel.1.stray(score))
            .collect();
        let event = self.new_fault(&strays, is_dead).or_else(|| self.recovery(&strays));
        if !self.faults.is_empty() {
            self.waiting.clear();
        } else if self.windows(self.learnt) < REFINING_WINDOWS {
            self.waiting.push_back(scores);
            if self.waiting.len() as f64 * self.interval > 1.0
                && let Some(scores) = self.waiting.pop_front()
            {
                self.learn(&scores);
            }
        }
        event
    }

    /// The windows' worth of rows that so many checks have seen.
    fn windows(&self, checks: f64) -> f64 {
        1.0 + (checks - 1.0) * self.interval.min(1.0)
    }

    /// The limit is Student's prediction interval, for the independent looks that the scores amount
    /// to.
    fn learn(&mut self, scores: &[Option<f64>]) {
        self.learnt += 1.0;
        let mut quantile = (0.0, 0.0);
        for (index, &score) in scores.iter().enumerate() {
            self.channels[index].1.learn(score);
            let windows = self.windows(self.channels[index].1.count);
            if windows >= 2.5 {
                let freedom = ((windows - 1.0)
                    * FREEDOM_A_WINDOW.min(1.0 / self.interval).max(1.0))
                .min(MAX_FREEDOM);
                if quantile.0 != freedom {
                    quantile = (freedom, student_quantile(self.tail, freedom));
                }
                let normal = &mut self.channels[index].1;
                let deviation =
                    (normal.squares / normal.count * (windows + 1.0) / (windows - 1.0)).sqrt();
                let interval = quantile.1 * deviation;
                normal.limit = Some(
                    interval
                        .max((SKEW * interval).min(MOST_OF_A_LINK * normal.mean))
                        .max(LEAST_CHANGE),
                );
            }
        }
    }

    /// The strays of the channels that no fault explains, but for the one `excused`.
    fn unexplained<'s>(
        &'s self,
        strays: &'s [f64],
        excused: Option<Option<usize>>,
    ) -> impl Iterator<Item = ([usize; 2], f64)> + Clone {
        let is_open = move |pair| {
            !self.faults.iter().any(|&fault| Some(fault) != excused && explains(fault, pair))
        };
        self.channels
            .iter()
            .zip(strays)
            .map(|(channel, &stray)| (channel.0, stray))
            .filter(move |channel| is_open(channel.0))
    }

    /// The suspect is the column whose pairs stray most.
    fn new_fault(&mut self, strays: &[f64], is_dead: &[bool]) -> Option<Event> {
        let open = self.unexplained(strays, None);
        open.clone().find(|channel| channel.1 > 1.0)?;
        let blame = |column: usize| {
            let own = open.clone().filter(|channel| channel.0.contains(&column));
            own.map(|channel| channel.1 * channel.1).sum::<f64>()
                * if is_dead[column] { 2.0 } else { 1.0 }
        };
        let candidates = (0..self.width).filter(|&column| {
            !self.faults.contains(&Some(column)) && (self.width > 2 || is_dead[column])
        });
        let suspect = candidates.max_by(|&a, &b| blame(a).total_cmp(&blame(b)));
        drop(open);
        self.faults.push(suspect);
        Some(Event::Alarm(suspect))
    }

    fn recovery(&mut self, strays: &[f64]) -> Option<Event> {
        let is_back = |fault: Option<usize>| {
            self.unexplained(strays, Some(fault))
                .all(|(pair, stray)| !explains(fault, pair) || stray < BACK)
        };
        let index = self.faults.iter().position(|&fault| is_back(fault))?;
        Some(Event::Recovered(self.faults.remove(index)))
    }
}

/// The pairs of so many columns, in the order of the channels.
pub(crate) fn pairs(width: usize) -> impl Iterator<Item = [usize; 2]> {
    (0..width).flat_map(|second| (0..second).map(move |first| [first, second]))
}

fn explains(fault: Option<usize>, pair: [usize; 2]) -> bool {
    fault.is_none_or(|column| pair.contains(&column))
}

/// The t whose two tails hold the chance `tail`, by bisection on the equivalent correlation.
fn student_quantile(tail: f64, freedom: f64) -> f64 {
    let (mut low, mut high) = (0.0, 1.0);
    for _ in 0..45 {
        let middle = f64::midpoint(low, high);
        *(if tails::correlation(middle, freedom) > tail { &mut low } else { &mut high }) = middle;
    }
    low * (freedom / (1.0 - low * low)).sqrt()
}

#[test]
fn quantiles_equal_those_of_the_printed_tables() {
    assert!(
        (student_quantile(0.05, 10.0) - 2.228).abs() + (student_quantile(0.001, 5.0) - 6.869).abs()
            < 1e-3
    );
}
