//! Two sides, of which one at least has several columns.
//!
//! Each further column leaves the others fewer terms. So that a useless one costs no score, the
//! single pairs and the columns that seem to matter are tried alone too.

use depmeter_features::adaptive::{Binned, Span, terms};
use depmeter_measure::{Error, Null, Report, Shape, Side, Test};
use depmeter_stattests::{HarmonicMean, tails};
use itertools::iproduct;
use ndarray::{Array1, Array2, s};
use rayon::prelude::*;

use super::Features;
use super::pair::{Pair, unit};
use super::spans::{Spanned, Spans};
use super::strength::{Strength, credit};

/// The shares of the evidence that go to the whole sides, to all single pairs, and to all subsets.
const WHOLE_WEIGHT: f64 = 0.7;
const PAIRS_WEIGHT: f64 = 0.2;
const SUBSETS_WEIGHT: f64 = 0.1;

/// One pair carries a link if it has this part of the score.
const CARRIED: f64 = 0.95;

/// With more pairs than this, the whole sides must do.
const MAX_PAIRS: usize = 10_000;

/// Beside all columns that seem to matter, the likeliest this many are tried.
const SUBSET_SIZES: [usize; 4] = [2, 3, 4, 6];

/// Columns are screened by the products of up to `SCREENED_A_COLUMN` features of each, and of all together.
const SCREENED_A_COLUMN: usize = 8;
const SCREENED: usize = 256;

/// What some of the columns show.
#[derive(Clone, Copy)]
struct Part {
    weight: f64,
    p_value: f64,
    report: Report,
}

/// The columns of both sides, with their spans.
pub(super) fn with_spans<R>(
    sides: [Side<'_, Features>; 2],
    work: impl FnOnce(&Spans<'_>) -> R,
) -> Result<R, Error> {
    let columns = sides.map(|side| side.summary.binned(side.sample));
    let spans = [0, 1].map(|side| sides[side].summary.span(&columns[side]));
    let spanned = [0, 1].map(|side| Spanned { span: &spans[side], columns: &columns[side] });
    Ok(work(&Spans::new(spanned)?))
}

pub(super) fn test(sides: [Side<'_, Features>; 2]) -> Result<Test, Error> {
    let mut parts = single_pairs(sides);
    let pairs = parts.len();
    with_spans(sides, |whole| {
        let (strength, p_value) = (whole.strength(), whole.ladder.p_value());
        parts.extend([0, 1].into_iter().flat_map(|side| subsets(whole, &strength, side)));
        parts.push(Part {
            weight: WHOLE_WEIGHT,
            p_value,
            report: whole.describe(&strength, p_value),
        });
    })?;
    let mut all = HarmonicMean::default();
    for part in &parts {
        all.add(part.weight, part.p_value);
    }
    // The subsets that were not tried count as tests that found nothing.
    let untried = 1.0 - parts.iter().map(|part| part.weight).sum::<f64>();
    if untried > 0.0 {
        all.add(untried, 1.0);
    }
    let p_value = all.p_value();

    let whole = parts[parts.len() - 1].report;
    let mut best = discounted(whole, p_value);
    for part in &parts[..parts.len() - 1] {
        let report = discounted(part.report, p_value.max(part.p_value / part.weight));
        if report.score > best.score {
            best = report;
        }
    }
    // Where one pair carries the link, it has that pair's shape.
    let strongest =
        parts[..pairs].iter().map(|part| part.report).max_by(|a, b| a.score.total_cmp(&b.score));
    if let Some(pair) =
        strongest.filter(|pair| best.score > 0.0 && pair.score >= CARRIED * best.score)
    {
        best.detail.shape = pair.detail.shape;
    }
    // A side explains the other's single column at least as well as any part of it does.
    let most = |width: usize, of: fn(&Report) -> Option<f64>| {
        let of_parts =
            parts.iter().filter(|part| width == 1 && credit(part.p_value / part.weight) == 1.0);
        let most = of_parts.filter_map(|part| of(&part.report)).fold(of(&whole)?, f64::max);
        Some(most * credit(p_value))
    };
    best.detail.x_predicts_y = most(sides[1].sample.width(), |own| own.detail.x_predicts_y);
    best.detail.y_predicts_x = most(sides[0].sample.width(), |own| own.detail.y_predicts_x);
    let is_categories =
        |side: &Side<'_, _>| side.sample.columns().all(|column| column.is_categorical());
    if best.score > 0.0 && sides.iter().any(is_categories) {
        best.detail.shape = Some(Shape::Groups);
    }
    Ok(best.tested(p_value, Null::Formula))
}

/// What is left of a result that is the best of many, whose p-value that raises to this.
pub(super) fn discounted(mut report: Report, p_value: f64) -> Report {
    report.score *= credit(p_value).sqrt();
    if report.score == 0.0 {
        report.detail.shape = None;
    }
    report.detail.interval = report.detail.interval.map(|own| own.holding(report.score));
    report.at(p_value)
}

fn single_pairs([x, y]: [Side<'_, Features>; 2]) -> Vec<Part> {
    let count = x.sample.width() * y.sample.width();
    if count > MAX_PAIRS {
        return Vec::new();
    }
    let pairs: Vec<_> = iproduct!(0..x.sample.width(), 0..y.sample.width()).collect();
    let part = |(left, right): (usize, usize)| {
        let singles = [x.summary.single(x.sample, left), y.summary.single(y.sample, right)];
        let test = Pair::new(singles, x.rows()).test();
        Part { weight: PAIRS_WEIGHT / count as f64, p_value: test.p_value, report: test.untested() }
    };
    pairs.into_par_iter().map(part).collect()
}

/// Some columns of one side against the column of the other that they explain best.
fn subsets(whole: &Spans<'_>, strength: &Strength, side: usize) -> Vec<Part> {
    let (columns, targets) = (whole.sides[side].columns, whole.sides[1 - side].columns);
    let own = strength.explanations.iter().filter(|explanation| explanation.side == side);
    let best = own.max_by(|a, b| a.level.best.value.total_cmp(&b.level.best.value));
    let Some(best) = best.filter(|_| columns.len() > 2) else { return Vec::new() };
    let target = std::slice::from_ref(&targets[best.column]);
    let likeliest = relevant(columns, &target[0]);
    let mut sizes: Vec<usize> =
        SUBSET_SIZES.into_iter().filter(|&size| size < likeliest.len()).collect();
    sizes.extend(Some(likeliest.len()).filter(|size| (2..columns.len()).contains(size)));

    let mut parts = Vec::new();
    for size in sizes {
        let mut chosen = likeliest[..size].to_vec();
        chosen.sort_unstable();
        let chosen: Vec<Binned<'_>> =
            chosen.iter().map(|&column| columns[column].clone()).collect();
        let (span, target_span) =
            (Span::of_group(&chosen), Span::of_column(0, &target[0].basis, usize::MAX));
        let mut sides = [
            Spanned { span: &span, columns: &chosen },
            Spanned { span: &target_span, columns: target },
        ];
        sides.rotate_left(side);
        let Ok(spans) = Spans::new(sides) else { continue };
        let p_value = spans.ladder.p_value();
        let alike: f64 =
            (0..size).map(|taken| (columns.len() - taken) as f64 / (taken + 1) as f64).product();
        let weight = SUBSETS_WEIGHT / (2.0 * (columns.len() * targets.len()) as f64 * alike);
        parts.push(Part {
            weight: weight.max(f64::MIN_POSITIVE),
            p_value,
            report: spans.describe(&spans.strength(), p_value),
        });
    }
    parts
}

/// The columns that seem to tell the level or the spread of a target, the likeliest first.
fn relevant(columns: &[Binned<'_>], target: &Binned<'_>) -> Vec<usize> {
    let mut total = Array1::zeros(columns.len());
    for feature in 0..target.basis.count().min(2) {
        total += &relevance(columns, target, feature);
    }
    let mut likeliest: Vec<usize> =
        (0..columns.len()).filter(|&column| total[column] > 0.0).collect();
    likeliest.sort_by(|&a, &b| total[b].total_cmp(&total[a]));
    likeliest
}

/// How clearly each column tells one feature of a target, alone or with one other.
fn relevance(columns: &[Binned<'_>], target: &Binned<'_>, feature: usize) -> Array1<f64> {
    let (rows, width) = (target.bins.len(), columns.len());
    let most = (SCREENED / width).min(SCREENED_A_COLUMN);
    let mut screened = Vec::new();
    let mut ranges = Vec::new();
    for (column, binned) in columns.iter().enumerate() {
        let start = screened.len();
        screened.extend(terms::singles(column, 0..binned.basis.count().min(most)));
        ranges.push(start..screened.len());
    }
    let of_bin = target.basis.transform(&unit(feature));
    let mut alone = Array1::<f64>::zeros(screened.len());
    let mut together = Array2::<f64>::zeros((screened.len(), screened.len()));
    for block in terms::blocks(rows) {
        let weights: Array1<f64> =
            target.bins[block.clone()].iter().map(|&bin| of_bin[usize::from(bin)]).collect();
        let values = terms::values(columns, &screened, block);
        alone += &values.dot(&weights);
        together += &(&values * &weights).dot(&values.t());
    }

    // Each sum over the rows is near normal with the variance n, if the columns are independent.
    let level = 0.05 / (width * width) as f64;
    let excess = |squares: f64, cells: usize| {
        let (statistic, cells) = (squares / rows as f64, cells as f64);
        let is_clear = cells > 0.0 && tails::chi_squared(statistic, cells) < level;
        if is_clear { statistic - cells } else { 0.0 }
    };
    let mut relevance = Vec::new();
    for own in &ranges {
        let mut sum = excess(alone.slice(s![own.clone()]).pow2().sum(), own.len());
        for other in ranges.iter().filter(|other| *other != own) {
            let block = together.slice(s![own.clone(), other.clone()]);
            sum += excess(block.pow2().sum(), block.len());
        }
        relevance.push(sum);
    }
    relevance.into()
}
