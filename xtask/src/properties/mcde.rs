//! The MCDE poster's table of requirements, and the experiments behind it.

use anyhow::Result;
use depmeter::{JointMeasure, Mwp};
use depmeter_patterns::{INDEPENDENT, MCDE_POWER, Pattern};
use ndarray::Array2;
use rayon::prelude::*;

use super::{Cell, Measured, Properties, Ticks};
use crate::chart::{self, Curve, Panel};
use crate::output::{Output, progress};
use crate::trial::{evidences, mean, quantile, score, seconds, seed_of, share_above};

const ROWS: usize = 1000;
const NOISE: f64 = 1.0 / 30.0;
const LINEAR: Pattern = MCDE_POWER[6];

const COLUMNS: [(&str, &str); 9] = [
    ("multivariate", "it scores five columns."),
    (
        "efficient",
        "the time for 1,000 rows of 5 columns, graded ++ within 3 times MWP's, + within 15 times, \
         and - beyond.",
    ),
    (
        "general-purpose",
        "the least power on the 12 patterns is at least 0.9, at 1,000 rows of 3 columns with \
         noise 1/30.",
    ),
    ("intuitive", ""),
    ("non-parametric", ""),
    ("interpretable", ""),
    ("sensitive", "on all 12 patterns the mean score rises from 100 to 1,000 rows."),
    (
        "robust",
        "independent columns cut into 100 down to 2 levels pass the threshold of continuous ones \
         at most 15% of the time, and a line so cut at least 90%. The figure is the worst \
         false-positive rate.",
    ),
    (
        "anytime",
        "at 1 to 500 iterations, at most 5% of the estimates lie outside Hoeffding's 95% bound.",
    ),
];

/// The poster's grade for efficiency, and its ticks from general-purpose on.
const POSTER: [(&str, &str, &str); 8] = [
    ("ms", "++", "--+----"),
    ("tc", "-", "+-+-+--"),
    ("ii", "-", "--+----"),
    ("cmi", "+", "--+----"),
    ("mac", "-", "--+----"),
    ("uds", "-", "--+----"),
    ("hics", "+", "--+----"),
    ("mwp", "++", "+++++++"),
];

pub(super) fn ticks(settings: &Properties, output: &Output, seed: u64) -> Result<Ticks> {
    let samples = usize::from(settings.reps);
    let (anytime, worst_miss) = anytime(samples, seed)?;
    let wide = INDEPENDENT.sample(ROWS, 5, 0.0, seed)?;
    let (mut rows, mut alarms) = (Vec::new(), Vec::new());
    let bar = progress("MCDE properties", POSTER.len());
    for (name, grade, claims) in bar.wrap_iter(POSTER.into_iter()) {
        let probe = Probe { name, samples, seed };
        let claim = |index: usize| &claims[index..=index] == "+";
        let quoted = |index| Cell::quoted(super::tick(claim(index)));
        let null = Probe { samples: 5 * samples, ..probe }.scores(INDEPENDENT, ROWS, 0.0, None)?;
        let threshold = quantile(&null, 0.95);
        let (mut least_power, mut rising) = (1.0_f64, 0);
        for pattern in MCDE_POWER {
            let scores = probe.scores(pattern, ROWS, NOISE, None)?;
            least_power = least_power.min(share_above(&scores, threshold));
            rising +=
                usize::from(mean(scores) > mean(probe.scores(pattern, ROWS / 10, NOISE, None)?));
        }
        let false_alarms = probe.rates_when_cut(INDEPENDENT, threshold)?;
        let worst_alarm = false_alarms.iter().map(|&(_, rate)| rate).fold(0.0, f64::max);
        let finds_line =
            probe.rates_when_cut(LINEAR, threshold)?.iter().all(|&(_, rate)| rate >= 0.9);
        alarms.push((name.to_owned(), false_alarms));
        let efficiency = (!settings.no_timing).then(|| probe.efficiency(&wide)).transpose()?;
        let cells = vec![
            Cell::measured(true, score(name, &wide, seed).is_ok(), ""),
            Cell { measured: efficiency, ..Cell::quoted(grade) },
            Cell::measured(claim(0), least_power >= 0.9, format!("{least_power:.2}")),
            quoted(1),
            quoted(2),
            quoted(3),
            Cell::measured(claim(4), rising == MCDE_POWER.len(), format!("{rising} of 12")),
            Cell::measured(
                claim(5),
                worst_alarm <= 0.15 && finds_line,
                format!("{worst_alarm:.2}"),
            ),
            match name {
                "mwp" => Cell::measured(claim(6), worst_miss <= 0.05, format!("{worst_miss:.2}")),
                _ => quoted(6),
            },
        ];
        rows.push((name, cells));
    }
    let sensitivity = Probe { name: "mwp", samples, seed }.sensitivity()?;
    let title = "Independent columns, cut into levels";
    let robustness = Panel::new(title, ("levels", true), ("share called dependent", false), alarms);
    output.figure("sensitivity", &chart::grid(&[sensitivity], 1))?;
    output.figure("robustness", &chart::grid(&[robustness], 1))?;
    output.figure("anytime", &chart::grid(&[anytime], 1))?;
    Ok(Ticks { columns: &COLUMNS, rows })
}

/// The experiments on one measure.
#[derive(Clone, Copy)]
struct Probe {
    name: &'static str,
    samples: usize,
    seed: u64,
}

impl Probe {
    /// Of three columns. With `levels`, each is cut into that many of equal width.
    fn scores(
        self,
        pattern: Pattern,
        rows: usize,
        noise: f64,
        levels: Option<f64>,
    ) -> Result<Vec<f64>> {
        let cut = |value: f64| levels.map_or(value, |levels| (value * levels).floor() / levels);
        let draw = |seed| Ok(pattern.sample(rows, 3, noise, seed)?.mapv_into(cut));
        Ok(evidences(&[(self.name, self.samples)], self.seed, pattern.name(), draw)?.remove(0))
    }

    /// The share of samples past the threshold, against the number of levels.
    fn rates_when_cut(self, pattern: Pattern, threshold: f64) -> Result<Curve> {
        let mut rates = Curve::new();
        for levels in [2.0, 3.0, 5.0, 10.0, 30.0, 100.0] {
            let scores = self.scores(pattern, ROWS, 0.0, Some(levels))?;
            rates.push((levels, share_above(&scores, threshold)));
        }
        Ok(rates)
    }

    fn efficiency(self, table: &Array2<f64>) -> Result<Measured> {
        let time = |name: &str| seconds(|| score(name, table, self.seed));
        let ratio = if self.name == "mwp" { 1.0 } else { time(self.name)? / time("mwp")? };
        let grade = match ratio {
            ..=3.0 => "++",
            ..=15.0 => "+",
            _ => "-",
        };
        Ok(Measured { verdict: grade.to_owned(), evidence: format!("{ratio:.1}×") })
    }

    fn sensitivity(self) -> Result<Panel> {
        let mut curves = Vec::new();
        for pattern in [INDEPENDENT, LINEAR, MCDE_POWER[0], MCDE_POWER[3], MCDE_POWER[5]] {
            let mut curve = Curve::new();
            for rows in [10, 30, 100, 300, 1000, 10_000] {
                curve.push((rows as f64, mean(self.scores(pattern, rows, NOISE, None)?)));
            }
            curves.push((pattern.name().to_owned(), curve));
        }
        Ok(Panel::new("MWP against the sample size", ("rows", true), ("mean score", false), curves))
    }
}

/// MWP's error against the iterations, and the largest share of estimates outside the bound.
fn anytime(runs: usize, seed: u64) -> Result<(Panel, f64)> {
    let table = LINEAR.sample(ROWS, 3, 0.8, seed)?;
    let limit = Mwp::default().iterations(100_000).seed(seed).score(&table)?;
    let mut errors = Curve::new();
    let mut bounds = Curve::new();
    let mut worst_miss = 0.0_f64;
    for iterations in [1, 2, 5, 10, 20, 50, 100, 200, 500] {
        let estimate = |run| {
            Mwp::default()
                .iterations(iterations)
                .seed(seed_of(seed, "anytime", run))
                .contrast(&table)
        };
        let estimates: Vec<_> =
            (0..runs).into_par_iter().map(estimate).collect::<Result<_, _>>()?;
        let gaps: Vec<f64> = estimates.iter().map(|own| (own.score - limit).abs()).collect();
        let bound = estimates[0].bound(0.95)?;
        worst_miss = worst_miss.max(share_above(&gaps, bound));
        errors.push((iterations as f64, quantile(&gaps, 0.95)));
        bounds.push((iterations as f64, bound));
    }
    let curves =
        vec![("95% of the errors".to_owned(), errors), ("Hoeffding's bound".to_owned(), bounds)];
    Ok((
        Panel::new("MWP as an anytime estimate", ("iterations", true), ("error", true), curves),
        worst_miss,
    ))
}
