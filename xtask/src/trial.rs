//! What the experiments share: seeds, scores and their summaries.

use std::time::Instant;

use anyhow::{Context, Result};
use depmeter::compare::Ace;
use depmeter::{AdaptiveRdc, AsSample, JointMeasure, Measure, Sample};
use depmeter_measure::Random;
use ndarray::Array2;
use rayon::prelude::*;

/// The seed of one sample. `cell` names what it is for.
pub(crate) fn seed_of(seed: u64, cell: &str, sample: usize) -> u64 {
    Random::new(seed, cell, sample as u64).seed()
}

pub(crate) fn score(name: &str, table: &(impl AsSample + ?Sized), seed: u64) -> Result<f64> {
    Measure::parse(name, seed)?.joint().score(table).with_context(|| name.to_owned())
}

/// What the papers count as evidence of dependence: the size of the score, and for ACE its R². The
/// adaptive RDC tests by its p-value, which weighs the resolutions as its score does not.
pub(crate) fn evidence(name: &str, sample: &Sample<'_>, seed: u64) -> Result<f64> {
    Ok(match name {
        "ardc" => -AdaptiveRdc.jointly().test(sample)?.p_value.ln(),
        "ace" => {
            Ace::default().seed(seed).fit(&sample.select(&[0])?, &sample.select(&[1])?)?.r_squared
        }
        // The paper's II scores tied data, as on a cube's faces. Ours does so only with a stated jitter.
        "ii" => score("ii:jitter=1e-6", sample, seed)?.abs(),
        _ => score(name, sample, seed)?.abs(),
    })
}

/// The evidence of each measure in as many samples as it asks for. The measures share the samples
/// and their ranks, and each sample gives a random measure a new seed.
pub(crate) fn evidences(
    measures: &[(&str, usize)],
    seed: u64,
    cell: &str,
    draw: impl Fn(u64) -> Result<Array2<f64>> + Sync,
) -> Result<Vec<Vec<f64>>> {
    let of_sample = |index: usize| -> Result<Vec<Option<f64>>> {
        let seed = seed_of(seed, cell, index);
        let table = draw(seed)?;
        let sample = table.as_sample("column")?;
        let mut found = Vec::new();
        for &(name, samples) in measures {
            found.push((index < samples).then(|| evidence(name, &sample, seed)).transpose()?);
        }
        Ok(found)
    };
    let most = measures.iter().map(|&(_, samples)| samples).max().unwrap_or(0);
    let samples: Vec<_> = (0..most).into_par_iter().map(of_sample).collect::<Result<_>>()?;
    let of_measure = |measure: usize| samples.iter().filter_map(|found| found[measure]).collect();
    Ok((0..measures.len()).map(of_measure).collect())
}

/// The value that a new sample passes with a chance of at most 1 − `share`.
pub(crate) fn quantile(values: &[f64], share: f64) -> f64 {
    let mut sorted = values.to_vec();
    sorted.sort_unstable_by(f64::total_cmp);
    sorted[((share * (sorted.len() + 1) as f64).ceil() as usize).clamp(1, sorted.len()) - 1]
}

pub(crate) fn share_above(values: &[f64], threshold: f64) -> f64 {
    mean(values.iter().map(|&value| f64::from(value > threshold)))
}

pub(crate) fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) =
        values.into_iter().fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

/// The median time of `work` on one thread, over as many runs as fit a fifth of a second.
pub(crate) fn seconds<R>(mut work: impl FnMut() -> Result<R> + Send) -> Result<f64> {
    rayon::ThreadPoolBuilder::new().num_threads(1).build()?.install(|| {
        let (start, mut times) = (Instant::now(), Vec::new());
        while times.is_empty() || (start.elapsed().as_secs_f64() < 0.2 && times.len() < 500) {
            let run = Instant::now();
            std::hint::black_box(work()?);
            times.push(run.elapsed().as_secs_f64());
        }
        Ok(quantile(&times, 0.5))
    })
}
