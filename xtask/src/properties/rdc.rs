//! The RDC poster's table of properties.

use std::f64::consts::PI;

use anyhow::Result;
use depmeter::{Measure, PairMeasure, Sample};
use depmeter_patterns::{GALLERY, INDEPENDENT, RDC_POWER};
use ndarray::{Array2, s};

use super::{Cell, Measured, Properties, Ticks};
use crate::output::progress;
use crate::trial::{evidences, quantile, score, seconds, share_above};

const ROWS: usize = 4000;

const COLUMNS: [(&str, &str); 7] = [
    ("non-linear", "power of at least 0.9 on a symmetric parabola, at 500 rows."),
    ("vector inputs", "it scores two columns against one."),
    ("marginal invariant", "the score is unchanged by x → exp(3x)."),
    (
        "Rényi",
        "at 4,000 rows: (1) defined on two-valued data; (2) symmetric within 0.01; (3) in [0, 1]; \
         (4) below 0.15 on noise, twice as high on a ring, and non-linear; (5) within 5% after a \
         bijection that reorders eight stretches of x; (6) at least 0.95 on a parabola and on sin \
         8πx; (7) within 0.05 of ρ for normal data.",
    ),
    ("in [0, 1]", "its size is at most 1 on the gallery, and at least 0.9 for identical columns."),
    ("parameters", ""),
    ("cost", "the power of n that fits the times at 2,000 and 32,000 rows."),
];

/// The poster's five ticks, its number of parameters and its cost.
const POSTER: [(&str, &str, u8, &str); 11] = [
    ("pearson", "----+", 0, "n"),
    ("spearman", "--+-+", 0, "n log n"),
    ("kendall", "--+-+", 0, "n log n"),
    ("cca", "-+--+", 0, "n"),
    ("kcca", "++--+", 1, "n³"),
    ("ace", "+--++", 1, "n"),
    ("mic", "+---+", 1, "n^1.2"),
    ("dcor", "++--+", 1, "n²"),
    ("hsic", "++---", 1, "n²"),
    ("chsic", "+++--", 1, "n²"),
    ("rdc", "+++++", 2, "n log n"),
];

pub(super) fn ticks(settings: &Properties, seed: u64) -> Result<Ticks> {
    let mut rows = Vec::new();
    let bar = progress("RDC properties", POSTER.len());
    for (name, claims, parameters, cost) in bar.wrap_iter(POSTER.into_iter()) {
        let probe = Probe { name, seed };
        let claim = |index: usize| &claims[index..=index] == "+";
        let power = probe.power_on_parabola(settings.reps.into())?;
        let failed = probe.failed_axioms()?.join(", ");
        let failures = if failed.is_empty() { String::new() } else { format!("fails {failed}") };
        let top = probe.size_of_function(|x| x)?;
        let is_bounded = probe.gallery()?.iter().all(|score| score.abs() <= 1.0);
        let growth = (!settings.no_timing).then(|| probe.growth()).transpose()?;
        let cells = vec![
            Cell::measured(claim(0), power >= 0.9, format!("{power:.2}")),
            Cell::measured(claim(1), probe.takes_vectors()?, ""),
            Cell::measured(claim(2), probe.is_invariant()?, ""),
            Cell::measured(claim(3), failed.is_empty(), failures),
            Cell::measured(claim(4), top >= 0.9 && is_bounded, format!("{top:.2}")),
            Cell::quoted(parameters),
            Cell { measured: growth, ..Cell::quoted(cost) },
        ];
        rows.push((name, cells));
    }
    Ok(Ticks { columns: &COLUMNS, rows })
}

struct Probe {
    name: &'static str,
    seed: u64,
}

impl Probe {
    fn size(&self, table: &Array2<f64>) -> Result<f64> {
        Ok(score(self.name, table, self.seed)?.abs())
    }

    fn size_of_function(&self, function: fn(f64) -> f64) -> Result<f64> {
        let x = INDEPENDENT.sample(ROWS, 2, 0.0, self.seed)?.column(0).to_vec();
        let y: Vec<f64> = x.iter().copied().map(function).collect();
        Ok(score(self.name, &Sample::from_columns([&x, &y])?, self.seed)?.abs())
    }

    fn takes_vectors(&self) -> Result<bool> {
        let table = INDEPENDENT.sample(200, 3, 0.0, self.seed)?;
        let measure = self.name.parse::<Measure>()?.pair();
        Ok(measure.score(&table.slice(s![.., ..2]), &table.column(2)).is_ok())
    }

    fn is_invariant(&self) -> Result<bool> {
        let normal = GALLERY[1].sample(ROWS, 2, 0.0, self.seed)?;
        let skewed = normal.mapv(|x| (3.0 * x).exp());
        Ok((self.size(&normal)? - self.size(&skewed)?).abs() < 1e-9)
    }

    fn gallery(&self) -> Result<Vec<f64>> {
        GALLERY
            .iter()
            .map(|shape| score(self.name, &shape.sample(300, 2, 0.0, self.seed)?, self.seed))
            .collect()
    }

    fn power_on_parabola(&self, samples: usize) -> Result<f64> {
        let [null, found] = [(INDEPENDENT, 0.0), (RDC_POWER[1], 0.03)].map(|(pattern, noise)| {
            evidences(&[(self.name, samples)], self.seed, pattern.name(), |seed| {
                Ok(pattern.sample(500, 2, noise, seed)?)
            })
        });
        Ok(share_above(&found?[0], quantile(&null?[0], 0.95)))
    }

    fn failed_axioms(&self) -> Result<Vec<String>> {
        let draw =
            |pattern: depmeter_patterns::Pattern, noise| pattern.sample(ROWS, 2, noise, self.seed);
        let line = draw(RDC_POWER[0], 0.03)?;
        let parabola = draw(RDC_POWER[1], 0.1)?;
        let noise = self.size(&draw(INDEPENDENT, 0.0)?)?;
        let mut reordered = line.clone();
        reordered
            .column_mut(0)
            .mapv_inplace(|x| ((8.0 * x).floor() * 3.0 % 8.0 + (8.0 * x).fract()) / 8.0);
        let normal_gap = |index: usize, correlation: f64| {
            Ok::<_, anyhow::Error>((self.size(&draw(GALLERY[index], 0.0)?)? - correlation).abs())
        };
        let holds = [
            self.size(&line.mapv(|value| f64::from(value > 0.5))).is_ok(),
            (self.size(&parabola)? - self.size(&parabola.slice(s![.., ..;-1]).to_owned())?).abs()
                < 0.01,
            self.gallery()?.iter().all(|score| (0.0..=1.0).contains(score)),
            noise < 0.15
                && self.size(&draw(GALLERY[12], 0.0)?)? > 2.0 * noise
                && self.power_on_parabola(40)? > 0.9,
            (self.size(&line)? - self.size(&reordered)?).abs() < 0.05 * self.size(&line)?,
            self.size_of_function(|x| (x - 0.5).powi(2))?
                .min(self.size_of_function(|x| (8.0 * PI * x).sin())?)
                >= 0.95,
            normal_gap(1, 0.8)?.max(normal_gap(2, 0.4)?) < 0.05,
        ];
        let failed = (0..holds.len()).filter(|&axiom| !holds[axiom]);
        Ok(failed.map(|axiom| (axiom + 1).to_string()).collect())
    }

    fn growth(&self) -> Result<Measured> {
        let [small, large] = [ROWS / 2, 8 * ROWS].map(|rows| {
            let table = INDEPENDENT.sample(rows, 2, 0.0, self.seed)?;
            seconds(|| self.size(&table))
        });
        let verdict = format!("n^{:.1}", (large? / small?).log(16.0));
        Ok(Measured { verdict, evidence: String::new() })
    }
}
