//! Kernel canonical correlation.

use depmeter_cca::svd;
use depmeter_copula::{gather, invert};
use depmeter_measure::{Error, PairMeasure, Sample, Side};
use depmeter_simd::{add_scaled, exp, map_in_place, vectorize};
use linfa_linalg::cholesky::{Cholesky, SolveC};
use ndarray::{Array2, Axis};

use crate::units::{centre, standardised};

/// The trace that the factor may leave out, as a share of λ. The score is then within 0.002.
const RESIDUAL: f64 = 0.001;

/// The limits on the rank m of a factor: n·m² is its time, n·m its memory, and m³ the final step.
const MAX_WORK: u64 = 20_000_000_000;
const MAX_CELLS: usize = 200_000_000;
const MAX_RANK: usize = 1500;

/// Kernel canonical correlation (KCCA): the highest regularised correlation between smooth
/// functions of x and of y, from 0 to below 1. A side may have any number of columns, which are
/// standardised.
///
/// With K the centred Gaussian kernel exp(−d²/2σ²) of a side, λ = nκ/2 and R = K(K + λI)⁻¹, the
/// score is the largest singular value of RₓRᵧ. An incomplete Cholesky factor of rank m stands in
/// for K, which changes the score by at most 0.002.
///
/// **Cost.** O(n·m²). m is about 10 to 30 for one column and grows fast with more. A side is
/// refused once m passes 1,500, √(2e10/n) or 2e8/n.
///
/// **P-value.** By permutation.
///
/// **Errors.** Besides those of [`PairMeasure::score`]: an infinite value, or fewer than 10 rows.
///
/// ```
/// use depmeter_compare::{KernelCca, PairMeasure};
///
/// let (x, y): (Vec<f64>, Vec<f64>) = (0..500).map(|angle| f64::from(angle).sin_cos()).unzip();
/// assert!(KernelCca::default().score(&x, &y)? > 0.6);
/// # Ok::<(), depmeter_compare::Error>(())
/// ```
///
/// Bach and Jordan, *Kernel independent component analysis*, JMLR 3, 2002. Their program reports
/// −½·ln(1 − ρ), and uses λ = nκ.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
pub struct KernelCca {
    sigma: Option<f64>,
    kappa: Option<f64>,
}

/// W with W·Wᵀ = R², for the side's rows in their canonical order.
#[derive(Clone, Debug)]
pub struct Root(Array2<f64>);

impl KernelCca {
    /// Sets the kernel width σ, from 1e-6 to 1e6. The default is 1 up to 1,000 rows, and 0.5
    /// beyond.
    #[must_use]
    pub fn sigma(self, sigma: f64) -> Self {
        Self { sigma: Some(sigma), ..self }
    }

    /// Sets the regularisation κ, from 1e-6 to 1. The default is 0.02 up to 1,000 rows, and 0.002
    /// beyond.
    #[must_use]
    pub fn kappa(self, kappa: f64) -> Self {
        Self { kappa: Some(kappa), ..self }
    }
}

impl PairMeasure for KernelCca {
    type Summary = Root;

    fn is_symmetric(&self) -> bool {
        true
    }

    fn work(&self, rows: f64, columns: f64) -> f64 {
        (20.0 * columns.exp2().powi(2)).min(rows * rows) * rows
    }

    fn validate(&self) -> Result<(), Error> {
        let sigma = self.sigma.unwrap_or(1.0);
        let kappa = self.kappa.unwrap_or(1.0);
        Error::check_setting((1e-6..=1e6).contains(&sigma), "sigma", "from 1e-6 to 1e6", sigma)?;
        Error::check_setting((1e-6..=1.0).contains(&kappa), "kappa", "from 1e-6 to 1", kappa)
    }

    fn summarise(&self, side: &Sample<'_>) -> Result<Root, Error> {
        side.require_ranks(10)?;
        let (sigma, kappa) = if side.rows() <= 1000 { (1.0, 0.02) } else { (0.5, 0.002) };
        let sigma = self.sigma.unwrap_or(sigma);
        let lambda = side.rows() as f64 * self.kappa.unwrap_or(kappa) / 2.0;
        let rows = side.canonical_rows();
        let columns =
            side.columns().map(|column| Ok(standardised(gather(&column.scaled()?.values, &rows))));
        let factor =
            factor(&columns.collect::<Result<Vec<_>, Error>>()?, sigma, RESIDUAL * lambda)?;

        // With A = GᵀG = L·Lᵀ, R = G(A + λI)⁻¹Gᵀ, so W = G(A + λI)⁻¹L. Centring can make A
        // singular.
        let gram = factor.dot(&factor.t());
        let ridged = |ridge: f64| &gram + Array2::<f64>::eye(gram.nrows()) * ridge;
        let lower = ridged(1e-12 * side.rows() as f64).cholesky().map_err(Error::undefined)?;
        Ok(Root(factor.t().dot(&ridged(lambda).solvec(&lower).map_err(Error::undefined)?)))
    }

    fn compare(&self, x: Side<'_, Root>, y: Side<'_, Root>) -> Result<f64, Error> {
        let y_places = gather(&invert(&y.sample.canonical_rows()), &x.sample.canonical_rows());
        let aligned = y
            .summary
            .0
            .select(Axis(0), &y_places.iter().map(|&place| place as usize).collect::<Vec<_>>());
        Ok(svd::values(x.summary.0.t().dot(&aligned).view())?[0].min(1.0))
    }
}

/// Gᵀ, centred, where G·Gᵀ leaves out at most `tolerance` of the kernel's trace.
fn factor(columns: &[Vec<f64>], sigma: f64, tolerance: f64) -> Result<Array2<f64>, Error> {
    let rows = columns[0].len();
    let limit = MAX_RANK.min((MAX_WORK / rows as u64).isqrt() as usize).min(MAX_CELLS / rows);
    let (mut factor, mut residuals) = (Vec::new(), vec![1.0; rows]);
    while residuals.iter().sum::<f64>() > tolerance {
        depmeter_simd::interrupt::checkpoint();
        Error::check_limit(
            "kernel directions",
            limit as u64,
            (factor.len() / rows + 1) as u64,
            "use fewer columns, or a larger sigma",
        )?;
        let pivot = (0..rows)
            .fold(0, |best, row| if residuals[row] > residuals[best] { row } else { best });
        let mut next = vec![0.0; rows];
        vectorize!(simd => {
            for column in columns {
                for (square, value) in next.iter_mut().zip(column) {
                    *square += (value - column[pivot]).powi(2);
                }
            }
            let decay = -0.5 / (sigma * sigma);
            map_in_place(simd, &mut next, #[inline(always)] |square| exp(simd, square * decay));
            for earlier in factor.chunks_exact(rows) {
                let earlier: &[f64] = earlier;
                add_scaled(&mut next, -earlier[pivot], earlier);
            }
            let scale = 1.0 / f64::sqrt(residuals[pivot]);
            for (value, residual) in next.iter_mut().zip(&mut residuals) {
                *value *= scale;
                *residual -= *value * *value;
            }
        });
        factor.extend(next);
    }
    factor.chunks_exact_mut(rows).for_each(centre);
    Array2::from_shape_vec((factor.len() / rows, rows), factor).map_err(Error::undefined)
}
