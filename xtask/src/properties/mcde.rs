//! The MCDE poster's table of requirements, and the experiments behind it.

use anyhow::Result;
use depmeter::{JointMeasure, Mwp};
use depmeter_patterns::{INDEPENDENT, MCDE_POWER, Pattern};
use rayon::prelude::*;

use super::{Cell, Properties, Ticks};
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
    let time = |name: &str| seconds(|| score(name, &wide, seed));
    let mut rows = Vec::new();
    let mut growths = Vec::new();
    let mut alarms = Vec::new();
    for (name, grade, claims) in
        progress("MCDE properties", POSTER.len()).wrap_iter(POSTER.into_iter())
    {
        let claim = |index: usize| &claims[index..=index] == "+";
        // With `levels`, each column is cut into that many of equal width.
        let found =
            |pattern: Pattern, rows: usize, noise: f64, levels: Option<f64>, samples: usize| {
                let cut =
                    |value: f64| levels.map_or(value, |levels| (value * levels).floor() / levels);
                // The poster's II scores tied data, which ours does only with a jitter that is asked for.
                let name = if name == "ii" && levels.is_some() { "ii:jitter=1e-6" } else { name };
                Ok::<_, anyhow::Error>(
                    evidences(&[(name, samples)], seed, pattern.name(), |seed| {
                        Ok(pattern.sample(rows, 3, noise, seed)?.mapv_into(cut))
                    })?
                    .remove(0),
                )
            };
        let threshold = quantile(&found(INDEPENDENT, ROWS, 0.0, None, 5 * samples)?, 0.95);
        let (mut least_power, mut rising) = (1.0_f64, 0);
        for pattern in MCDE_POWER {
            let scores = found(pattern, ROWS, NOISE, None, samples)?;
            least_power = least_power.min(share_above(&scores, threshold));
            rising +=
                usize::from(mean(scores) > mean(found(pattern, ROWS / 10, NOISE, None, samples)?));
        }
        let rates = |pattern| -> Result<Curve> {
            let rate = |levels: f64| {
                Ok((
                    levels,
                    share_above(&found(pattern, ROWS, 0.0, Some(levels), samples)?, threshold),
                ))
            };
            [2.0, 3.0, 5.0, 10.0, 30.0, 100.0].into_iter().map(rate).collect()
        };
        let false_alarms = rates(INDEPENDENT)?;
        let finds_line = rates(LINEAR)?.iter().all(|point| point.1 >= 0.9);
        let worst_alarm = false_alarms.iter().map(|point| point.1).fold(0.0, f64::max);
        alarms.push((name.to_owned(), false_alarms));
        if name == "mwp" {
            for pattern in [INDEPENDENT, LINEAR, MCDE_POWER[0], MCDE_POWER[3], MCDE_POWER[5]] {
                let point = |rows: usize| {
                    Ok((rows as f64, mean(found(pattern, rows, NOISE, None, samples)?)))
                };
                growths.push((
                    pattern.name().to_owned(),
                    [10, 30, 100, 300, 1000, 10_000]
                        .into_iter()
                        .map(point)
                        .collect::<Result<_>>()?,
                ));
            }
        }
        let ratio = (!settings.no_timing)
            .then(|| {
                Ok::<_, anyhow::Error>(if name == "mwp" { 1.0 } else { time(name)? / time("mwp")? })
            })
            .transpose()?;
        let graded = |ratio: f64| {
            (
                ["++", "+", "-"][usize::from(ratio > 3.0) + usize::from(ratio > 15.0)].to_owned(),
                format!("{ratio:.1}×"),
            )
        };
        let quoted = |index| Cell::quoted(super::tick(claim(index)));
        rows.push((
            name,
            vec![
                Cell::measured(true, score(name, &wide, seed).is_ok(), ""),
                Cell { measured: ratio.map(graded), ..Cell::quoted(grade) },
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
                if name == "mwp" {
                    Cell::measured(claim(6), worst_miss <= 0.05, format!("{worst_miss:.2}"))
                } else {
                    quoted(6)
                },
            ],
        ));
    }
    for (name, panel) in [
        (
            "sensitivity",
            Panel::new(
                "MWP against the sample size",
                ("rows", true),
                ("mean score", false),
                growths,
            ),
        ),
        (
            "robustness",
            Panel::new(
                "Independent columns, cut into levels",
                ("levels", true),
                ("share called dependent", false),
                alarms,
            ),
        ),
        ("anytime", anytime),
    ] {
        output.figure(name, &chart::grid(&[panel], 1))?;
    }
    Ok(Ticks { columns: &COLUMNS, rows })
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
        let (gaps, bound): (Vec<f64>, _) = (
            estimates.iter().map(|estimate| (estimate.score - limit).abs()).collect(),
            estimates[0].bound(0.95)?,
        );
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
