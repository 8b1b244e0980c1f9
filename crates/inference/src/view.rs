//! Features that are ready to be tested.

use depmeter_regress::lanes::{FeatureRows, LANES, Lanes};

use crate::design::RowDesign;

/// Up to eight standard features of one side, with their autocorrelations.
pub struct View {
    pub(crate) features: FeatureRows,
    /// The degree of each: 1 for a line, 2 for a parabola, and so on.
    pub(crate) degrees: [usize; LANES],
    /// Whether they are contrasts of categories, which have no order and are tested together.
    pub(crate) is_nominal: bool,
    /// As [`RowDesign::profile`].
    pub(crate) profile: Vec<Lanes>,
    /// For each clustering, as [`Clustering::squares`](crate::clusters::Clustering::squares).
    pub(crate) cluster_squares: Vec<Vec<Lanes>>,
    /// The share of its degrees of freedom that its cycles have taken.
    pub(crate) absorbed: f64,
    /// The number of terms that a fit on given columns has taken out.
    pub(crate) fitted_terms: usize,
}

impl View {
    /// Of some features, from coarse to fine.
    pub fn new(features: FeatureRows, is_nominal: bool, design: &RowDesign) -> Self {
        let features = match is_nominal {
            true => features.orthonormal(&design.weights),
            false => features.standardised(&design.weights),
        };
        let (degrees, profile) = (std::array::from_fn(|lane| lane + 1), design.profile(&features));
        let cluster_squares =
            design.clusterings.iter().map(|own| own.squares(&features, &design.weights)).collect();
        Self {
            features,
            cluster_squares,
            degrees,
            is_nominal,
            profile,
            absorbed: 0.0,
            fitted_terms: 0,
        }
    }

    /// The same, for features whose cycles have taken this [share](crate::Prepared::absorbed) of the rows.
    #[must_use]
    pub fn absorbing(self, absorbed: f64) -> Self {
        Self { absorbed, ..self }
    }
}
