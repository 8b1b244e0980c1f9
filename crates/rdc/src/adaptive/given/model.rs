//! Taking out of two columns what the given ones explain.
//!
//! Both are fitted in one shared span. What it misses of one is then harmless unless it misses the
//! same of the other, so the errors of the two fits enter the test only as their product.

use depmeter_copula::Ranking;
use depmeter_features::given::{
    Design, Given, Spline, Strata, polynomials, rank_polynomials, standard,
};

use super::columns::{Known, Tested};
use super::fit::{Fit, Vector, dot, ranking};

/// Whole degrees are taken without a test, up to this many terms times the root of the rows.
const FORCED: f64 = 0.6;

/// So are the first features of each column, if it has ten rows for each.
const FORCED_DEGREE: usize = 4;

/// The t², summed over both columns, that a term needs: for their means, for the features of their
/// residuals, and as the best of all cuts. Among 300 terms, chance reaches the first in a quarter of
/// all fits.
const MEAN_THRESHOLD: f64 = 14.0;
const FEATURE_THRESHOLD: f64 = 20.0;
const CUT_THRESHOLD: f64 = 25.0;

/// The t² that a term of one column's spread needs.
const SPREAD_THRESHOLD: f64 = 12.0;

/// A whole degree is taken if it explains so many standard deviations more than chance.
const DEGREE_THRESHOLD: f64 = 3.0;

/// The polynomials of a ranked residual, and those of each side for which terms are sought.
const RESIDUAL_FEATURES: usize = 6;
const FITTED_FEATURES: usize = 4;

/// The features of a curve through the fitted values.
const CURVE_FEATURES: usize = 8;

/// A column is determined if the fit leaves less than the first share of it, or less than the second
/// and that is smooth in a given column.
const DETERMINED: f64 = 1e-5;
const NEARLY_DETERMINED: f64 = 1e-2;

/// What is left of one column.
pub(super) struct Remainder {
    /// The features of its ranked residuals, unless it is discrete, and then its own.
    pub(super) features: Vec<Vector>,
    /// Where its own begin.
    pub(super) own: usize,
    /// The features that stand for its level: the first, or all its categories.
    pub(super) level: usize,
    pub(super) is_determined: bool,
}

pub(super) struct Remainders {
    pub(super) sides: [Remainder; 2],
    pub(super) leverages: Vector,
    pub(super) means: Means,
    /// The rows less the terms that were fitted.
    pub(super) freedom: usize,
}

/// A long column's vectors are freed as soon as they have served, and its own features made last.
pub(super) fn remainders(mut sides: [Tested; 2], known: &mut Known<'_>) -> Remainders {
    let raw = std::mem::take(&mut known.raw);
    let design = Design::new(&known.features, &known.strata, true);
    let mut fit = Fit::new(&design);
    fit.add_terms(&forced_terms(&design, known.features.len()));
    fit.add_extras(raw);
    let means = fit_means(&mut fit, &sides, known);
    let is_determined = sides.each_ref().map(|side| is_determined(&fit, side, known));
    for side in &mut sides {
        (side.scales, side.rounded) = (Vec::new(), Vec::new());
    }
    let mut ranked = residual_features(&mut fit, &sides, &means, known);

    let mut sides = [0, 1].map(|index| {
        let (side, ranked) = (&sides[index], std::mem::take(&mut ranked[index]));
        let (own, own_features) = (ranked.len(), side.own_features());
        let level = if side.is_nominal() { own_features.len() } else { 1 };
        let mut features: Vec<Vector> = ranked.into_iter().chain(own_features).collect();
        let later = features.split_off(features.len().min(FITTED_FEATURES));
        let features = fit.residuals(features).into_iter().chain(later).collect();
        Remainder { features, own, level, is_determined: is_determined[index] }
    });
    let first = sides.iter().flat_map(|side| side.features.iter().cycle().take(FITTED_FEATURES));
    fit.aim_at(&first.collect::<Vec<_>>());
    grow(&mut fit, FEATURE_THRESHOLD, 1.0 / 3.0);
    for side in &mut sides {
        side.features = fit.residuals(std::mem::take(&mut side.features));
    }
    Remainders { sides, means, leverages: fit.leverages(), freedom: design.rows() - fit.size() }
}

fn forced_terms(design: &Design<'_>, columns: usize) -> Vec<usize> {
    let rows = design.rows();
    let first_left_out = design.terms.get((FORCED * (rows as f64).sqrt()) as usize);
    let whole_degrees = first_left_out.map_or(usize::MAX, |term| (term.degree - 1).max(1));
    let single_degrees = (rows / (10 * columns.max(1))).clamp(1, FORCED_DEGREE);
    let is_forced = |&index: &usize| {
        let term = &design.terms[index];
        term.degree <= whole_degrees || term.factors.len() == 1 && term.degree <= single_degrees
    };
    (0..design.terms.len()).filter(is_forced).collect()
}

/// A term that was found by its luck has neighbours that matter nearly as much.
/// Returns whether any was added.
fn grow(fit: &mut Fit<'_>, threshold: f64, share: f64) -> bool {
    let chosen = fit.add_greedily(threshold, share);
    let mut neighbours = fit.design.neighbours(&chosen);
    neighbours.retain(|&term| fit.is_live(term));
    neighbours.truncate(fit.vacancies(share));
    fit.add_terms(&neighbours);
    !chosen.is_empty()
}

/// Both columns on the scales that were fitted, and their fitted values.
pub(super) struct Means {
    pub(super) targets: Vec<Vector>,
    pub(super) fitted: Vec<Vector>,
}

fn fit_means(fit: &mut Fit<'_>, sides: &[Tested; 2], known: &Known<'_>) -> Means {
    let (mut choice, mut targets) = ([usize::MAX; 2], Vec::new());
    for _ in 0..2 {
        let best = sides.each_ref().map(|side| best_scale(fit, side));
        if best == choice {
            break;
        }
        choice = best;
        targets = vec![sides[0].scales[best[0]].clone(), sides[1].scales[best[1]].clone()];
        fit.aim_at(&fit.residuals(targets.clone()));
        if !grow(fit, MEAN_THRESHOLD, 1.0 / 6.0) {
            break;
        }
    }
    if add_cuts(fit, &targets, &known.numbers) {
        fit.aim_at(&fit.residuals(targets.clone()));
    }
    add_degrees(fit);
    let fitted = fitted(fit, &targets);
    if !known.numbers.is_empty() {
        // Where the given columns act through one index, a curve of it does what many products would.
        let rankings: Vec<Ranking> = fitted.iter().map(|values| ranking(values)).collect();
        fit.add_extras(
            fitted
                .iter()
                .zip(&rankings)
                .flat_map(|(values, ranking)| curves(values, ranking))
                .collect(),
        );
        if known.numbers.len() > 1 {
            add_cuts(fit, &targets, &rankings.iter().collect::<Vec<_>>());
        }
    }
    Means { targets, fitted }
}

/// Values that are equal but for rounding become equal.
fn fitted(fit: &Fit<'_>, targets: &[Vector]) -> Vec<Vector> {
    let mut all = fit.residuals(targets.to_vec());
    for (values, target) in all.iter_mut().zip(targets) {
        values
            .iter_mut()
            .zip(target)
            .for_each(|(value, target)| *value = ((target - *value) * 1e9).round() / 1e9);
    }
    all
}

fn curves(values: &[f64], ranking: &Ranking) -> Vec<Vector> {
    let values = standard(values.to_vec());
    let spline = Spline::new(&values, ranking.order(), CURVE_FEATURES);
    // The first is the line, which the fit has already.
    spline.features(&values, CURVE_FEATURES).into_iter().skip(1).collect()
}

/// The scale whose fitted values put the rows most nearly in their order.
fn best_scale(fit: &Fit<'_>, side: &Tested) -> usize {
    if side.scales.len() == 1 {
        return 0;
    }
    let (mut least_miss, mut best) = (f64::INFINITY, 0);
    for (index, values) in fitted(fit, &side.scales).iter().enumerate() {
        let fitted = ranking(values);
        let ranks = fitted.doubled_ranks().iter().zip(side.ranking.doubled_ranks());
        let miss: f64 = ranks.map(|(&fitted, &own)| f64::from(fitted.abs_diff(own)).powi(2)).sum();
        // In a near draw the values win, since their map is exactly smooth.
        let miss = if index == 0 { 1.03 * miss } else { miss };
        if miss < least_miss {
            (least_miss, best) = (miss, index);
        }
    }
    best
}

/// Adds steps where the residuals jump along one of some orders. Returns whether it added any.
fn add_cuts(fit: &mut Fit<'_>, targets: &[Vector], orders: &[&Ranking]) -> bool {
    const ROUNDS: usize = 4;
    let before = fit.size();
    for _ in 0..ROUNDS {
        let residuals: Vec<Vector> =
            fit.residuals(targets.to_vec()).into_iter().map(standard).collect();
        let steps: Vec<Vector> =
            orders.iter().filter_map(|order| likeliest_step(&residuals, order)).collect();
        if steps.is_empty() {
            break;
        }
        let is_clear = |(_, new): &(Vector, Vector)| {
            let squares: f64 = residuals.iter().map(|residual| dot(residual, new).powi(2)).sum();
            squares / dot(new, new).max(0.01) >= CUT_THRESHOLD
        };
        let new_parts = fit.residuals(steps.clone());
        let clear: Vec<Vector> =
            steps.into_iter().zip(new_parts).filter(is_clear).map(|(step, _)| step).collect();
        if clear.is_empty() {
            break;
        }
        fit.add_extras(clear);
    }
    fit.size() > before
}

/// The step at which the residuals just before and just after differ most, if that is worth a test.
fn likeliest_step(residuals: &[Vector], order: &Ranking) -> Option<Vector> {
    let rows = order.len();
    let cumulative = |residual: &Vector| {
        let mut sums = vec![0.0; rows + 1];
        for (position, &row) in order.order().iter().enumerate() {
            sums[position + 1] = sums[position] + residual[row as usize];
        }
        sums
    };
    let sums: Vec<Vector> = residuals.iter().map(cumulative).collect();
    let (mut most_gain, mut best_cut) = (0.75 * CUT_THRESHOLD, 0);
    for width in [rows / 100, rows / 20].map(|width| width.max(2)) {
        for cut in order.groups().skip(1).map(|value| value.start) {
            let (from, to) = (cut.saturating_sub(width), rows.min(cut + width));
            let (before, after) = ((cut - from) as f64, (to - cut) as f64);
            let jump = |sums: &Vector| {
                ((sums[to] - sums[cut]) * before - (sums[cut] - sums[from]) * after).powi(2)
            };
            let gain = sums.iter().map(jump).sum::<f64>() / (before * after * (before + after));
            if gain > most_gain {
                (most_gain, best_cut) = (gain, cut);
            }
        }
    }
    let least_rank = 2 * best_cut as u32 + 1;
    (best_cut > 0)
        .then(|| order.doubled_ranks().iter().map(|&rank| f64::from(rank > least_rank)).collect())
}

/// Many weak terms: adds the single features, or the products, of a whole degree.
fn add_degrees(fit: &mut Fit<'_>) {
    const ROUNDS: usize = 6;
    const HIGHEST_DEGREE: usize = 8;
    for _ in 0..ROUNDS {
        let mut kinds = vec![Vec::new(); 2 * (HIGHEST_DEGREE + 1)];
        for (index, term) in fit.design.terms.iter().enumerate() {
            if term.degree <= HIGHEST_DEGREE && fit.is_live(index) {
                kinds[2 * term.degree + usize::from(term.factors.len() > 1)].push(index);
            }
        }
        kinds.retain(|terms| (2..=fit.vacancies(0.25)).contains(&terms.len()));
        // By chance each term gains χ² with 2 degrees of freedom.
        let excess = |terms: &Vec<usize>| {
            let (gain, count) =
                (terms.iter().map(|&term| fit.gain(term)).sum::<f64>(), terms.len() as f64);
            (gain - 2.0 * count) / (4.0 * count).sqrt()
        };
        match kinds.iter().max_by(|a, b| excess(a).total_cmp(&excess(b))) {
            Some(terms) if excess(terms) >= DEGREE_THRESHOLD => fit.add_terms(terms),
            _ => break,
        }
    }
}

fn is_determined(fit: &Fit<'_>, side: &Tested, known: &Known<'_>) -> bool {
    let forms = if side.is_nominal() {
        side.own_features()
    } else {
        [&side.scales[..], &side.rounded].concat()
    };
    let squares: Vec<f64> = forms.iter().map(|form| dot(form, form)).collect();
    let residuals = fit.residuals(forms);
    let is_explained = |(residual, &squares): (&Vector, &f64)| {
        let left = dot(residual, residual);
        let is_smooth = |order: &&Ranking| {
            let next = order
                .order()
                .windows(2)
                .map(|rows| residual[rows[0] as usize] * residual[rows[1] as usize]);
            order.distinct() > order.len() / 2 && next.sum::<f64>() > 0.8 * left
        };
        left < DETERMINED * squares
            || left < NEARLY_DETERMINED * squares && known.numbers.iter().any(is_smooth)
    };
    let mut forms = residuals.iter().zip(&squares).filter(|(_, squares)| **squares > 0.0);
    if side.is_nominal() { forms.all(is_explained) } else { forms.any(is_explained) }
}

/// Polynomials of the ranks of each column's residuals, once those have an even spread.
fn residual_features(
    fit: &mut Fit<'_>,
    sides: &[Tested; 2],
    means: &Means,
    known: &Known<'_>,
) -> Vec<Vec<Vector>> {
    let leverages = fit.leverages();
    let mut low: Vec<Vector> =
        means.fitted.iter().flat_map(|values| rank_polynomials(&ranking(values), 2)).collect();
    for features in &known.features {
        match features {
            Given::Smooth { values, spline } => {
                low.extend(polynomials(values.clone(), spline.count().min(2)))
            }
            Given::Flat(indicators) => low.extend(indicators.iter().cloned()),
        }
    }
    let (low_features, all_rows) = ([Given::Flat(low)], Strata::new(leverages.len(), []));
    let low = Design::new(&low_features, &all_rows, false);

    let (mut features, mut extras) = (Vec::new(), Vec::new());
    for (side, mut residual) in sides.iter().zip(fit.residuals(means.targets.clone())) {
        if side.is_discrete {
            features.push(Vec::new());
            continue;
        }
        residual
            .iter_mut()
            .zip(&leverages)
            .for_each(|(value, leverage)| *value /= (1.0 - leverage).sqrt());
        if let Some(log_spread) = log_spread(&residual, &low) {
            residual
                .iter_mut()
                .zip(&log_spread)
                .for_each(|(value, log_spread)| *value *= (-log_spread).exp());
            extras.extend(polynomials(standard(log_spread), 2));
        }
        features.push(rank_polynomials(&ranking(&residual), RESIDUAL_FEATURES));
    }
    drop(low);
    drop(low_features);
    if !known.numbers.is_empty() {
        // Both fits err most on the same rows.
        extras.push(standard(leverages.iter().map(|leverage| leverage.ln()).collect()));
        extras.push(standard(leverages));
    }
    fit.add_extras(extras);
    features
}

/// The logarithm of the residuals' spread at each row, if it varies.
fn log_spread(residual: &[f64], low: &Design<'_>) -> Option<Vector> {
    // The floor keeps the logarithm of a small residual finite, and flattens the fit by a quarter.
    const RESTORED: f64 = 1.3;
    const MAX_TERMS: f64 = 8.5;
    let rows = residual.len();
    let floor = 0.25 * residual.iter().map(|value| value.abs()).sum::<f64>() / rows as f64 + 1e-300;
    let logs = vec![residual.iter().map(|value| (value.abs() + floor).ln()).collect::<Vector>()];
    let mut fit = Fit::new(low);
    fit.aim_at(&fit.residuals(logs.clone()));
    fit.add_greedily(SPREAD_THRESHOLD, MAX_TERMS / rows as f64).first()?;
    let values = fitted(&fit, &logs).remove(0);
    let order = ranking(&values);
    let [least, most] = [rows / 100, rows - 1 - rows / 100]
        .map(|position| values[order.order()[position] as usize]);
    Some(values.iter().map(|value| RESTORED * (value.clamp(least, most) - least)).collect())
}
