//! Least squares on a growing choice of terms.
//!
//! It works on sums of products alone, so that no orthonormal basis of a million rows is stored.

use std::ops::Range;

use depmeter_cca::Cholesky;
use depmeter_features::given::Design;
use depmeter_simd::{add_combination, add_combinations, add_products, add_scaled};

pub(super) type Vector = Vec<f64>;

/// A term can still be chosen if this share of its squares is new.
const LIVE_SHARE: f64 = 1e-7;

/// When one term's products with all others are needed, those of the next best are made too.
const FETCHED: usize = 4;

/// No fit leaves fewer rows than this share.
const MAX_SHARE: f64 = 1.0 / 3.0;

enum Member {
    Term(usize),
    /// A vector that is not in the design.
    Extra(Vector),
}

/// What is known of a target while terms are chosen for it.
struct Target {
    /// Its residual's product with each term, and with itself.
    products: Vec<f64>,
    squares: f64,
}

pub(super) struct Fit<'f> {
    pub(super) design: &'f Design<'f>,
    members: Vec<Member>,
    factor: Cholesky,
    /// The product of each orthonormal member with each term.
    overlaps: Vec<Vec<f64>>,
    /// The squares of each term that the members leave.
    left: Vec<f64>,
    /// The products of some terms with all.
    gram: Vec<Option<Vec<f64>>>,
    targets: Vec<Target>,
}

impl<'f> Fit<'f> {
    pub(super) fn new(design: &'f Design<'f>) -> Self {
        let (left, gram) = (design.squares.clone(), vec![None; design.terms.len()]);
        Self {
            design,
            members: Vec::new(),
            factor: Cholesky::default(),
            overlaps: Vec::new(),
            left,
            gram,
            targets: Vec::new(),
        }
    }

    /// The degrees of freedom in use.
    pub(super) fn size(&self) -> usize {
        self.design.strata.sizes.len() + self.members.len()
    }

    /// How many more members a fit may take that is to use no more than a share of the rows.
    pub(super) fn vacancies(&self, share: f64) -> usize {
        let rows = self.design.rows() - self.design.strata.sizes.len();
        ((share.min(MAX_SHARE) * rows as f64) as usize).saturating_sub(self.members.len())
    }

    pub(super) fn is_live(&self, term: usize) -> bool {
        self.left[term] > LIVE_SHARE * self.design.squares[term] && self.design.squares[term] > 0.0
    }

    /// Hands over each block of rows, with the values there of the members.
    fn visit(&self, mut take: impl FnMut(Range<usize>, &[&[f64]])) {
        let term =
            |member: &Member| if let Member::Term(term) = member { Some(*term) } else { None };
        self.design.visit(
            &self.members.iter().filter_map(term).collect::<Vec<_>>(),
            |rows, terms| {
                let mut terms = terms.into_iter();
                let values = self.members.iter().filter_map(|member| match member {
                    Member::Term(_) => terms.next(),
                    Member::Extra(values) => Some(&values[rows.clone()]),
                });
                take(rows.clone(), &values.collect::<Vec<_>>());
            },
        );
    }

    /// The products of each vector with each member.
    fn with_members(&self, vectors: &[Vector]) -> Vec<Vec<f64>> {
        let count = self.members.len();
        let mut sums = vec![0.0; vectors.len() * count];
        self.visit(|rows, members| add_products(&parts(vectors, rows), members, &mut sums));
        (0..vectors.len()).map(|index| sums[index * count..][..count].to_vec()).collect()
    }

    /// The products of each vector with each term.
    fn with_terms(&self, vectors: &[impl AsRef<[f64]>]) -> Vec<Vec<f64>> {
        let all: Vec<usize> = (0..self.left.len()).collect();
        let mut sums = vec![0.0; vectors.len() * all.len()];
        self.design
            .visit(&all, |rows, terms| add_products(&parts(vectors, rows), &terms, &mut sums));
        (0..vectors.len()).map(|index| sums[index * all.len()..][..all.len()].to_vec()).collect()
    }

    /// What the strata and the members leave of each vector.
    pub(super) fn residuals(&self, mut vectors: Vec<Vector>) -> Vec<Vector> {
        vectors.iter_mut().for_each(|vector| self.design.strata.centre(vector));
        let negated = |products: Vec<f64>| {
            let weights = self.factor.weights(self.factor.coordinates(products));
            weights.into_iter().map(|weight| -weight).collect::<Vec<_>>()
        };
        let weights: Vec<Vec<f64>> = self.with_members(&vectors).into_iter().map(negated).collect();
        self.visit(|rows, members| {
            let mut parts: Vec<_> =
                vectors.iter_mut().map(|vector| &mut vector[rows.clone()]).collect();
            add_combinations(&mut parts, &weights, members);
        });
        vectors
    }

    /// The share of each row's own value in its fitted value.
    pub(super) fn leverages(&self) -> Vector {
        let strata = self.design.strata;
        let mut leverages: Vector =
            strata.codes.iter().map(|&code| 1.0 / strata.sizes[code as usize]).collect();
        let unit = |index: usize| {
            self.factor.weights((0..=index).map(|other| f64::from(other == index)).collect())
        };
        let directions: Vec<Vec<f64>> = (0..self.members.len()).map(unit).collect();
        self.visit(|rows, members| {
            let mut values = vec![0.0; directions.len() * rows.len()];
            let mut units: Vec<_> = values.chunks_exact_mut(rows.len()).collect();
            add_combinations(&mut units, &directions, members);
            for unit in units {
                for (leverage, value) in leverages[rows.clone()].iter_mut().zip(&*unit) {
                    *leverage += value * value;
                }
            }
        });
        leverages.iter_mut().for_each(|leverage| *leverage = leverage.min(0.99));
        leverages
    }

    /// Takes in a member whose products with the terms are known. Returns its new part's norm.
    fn push(
        &mut self,
        member: Member,
        coordinates: Vec<f64>,
        square: f64,
        mut products: Vec<f64>,
    ) -> Option<f64> {
        if self.vacancies(1.0) == 0 {
            return None;
        }
        let negated: Vec<f64> = coordinates.iter().map(|value| -value).collect();
        let norm = self.factor.push(coordinates, square)?;
        add_combination(&mut products, &negated, &parts(&self.overlaps, 0..self.left.len()));
        for (product, left) in products.iter_mut().zip(&mut self.left) {
            *product /= norm;
            *left -= *product * *product;
        }
        self.overlaps.push(products);
        self.members.push(member);
        Some(norm)
    }

    /// Takes in vectors that are not in the design. Any targets must be set anew.
    pub(super) fn add_extras(&mut self, mut vectors: Vec<Vector>) {
        if vectors.is_empty() {
            return;
        }
        let raw_squares: Vec<f64> = vectors.iter().map(|vector| dot(vector, vector)).collect();
        vectors.iter_mut().for_each(|vector| self.design.strata.centre(vector));
        let (with_members, with_terms) = (self.with_members(&vectors), self.with_terms(&vectors));
        let before = self.members.len();
        for (((vector, mut products), with_terms), raw) in
            vectors.into_iter().zip(with_members).zip(with_terms).zip(raw_squares)
        {
            for member in &self.members[before..] {
                if let Member::Extra(earlier) = member {
                    products.push(dot(earlier, &vector));
                }
            }
            let (coordinates, square) = (self.factor.coordinates(products), dot(&vector, &vector));
            if square - dot(&coordinates, &coordinates) > LIVE_SHARE * raw {
                self.push(Member::Extra(vector), coordinates, square, with_terms);
            }
        }
        self.targets.clear();
    }

    fn fetch(&mut self, terms: &[usize]) {
        let wanted: Vec<usize> = terms
            .iter()
            .copied()
            .filter(|&term| self.gram[term].is_none() && self.is_live(term))
            .collect();
        if wanted.is_empty() {
            return;
        }
        let all: Vec<usize> = (0..self.left.len()).collect();
        let mut sums = vec![0.0; wanted.len() * all.len()];
        self.design.visit(&all, |_, values| {
            add_products(
                &wanted.iter().map(|&term| values[term]).collect::<Vec<_>>(),
                &values,
                &mut sums,
            );
        });
        for (term, products) in wanted.into_iter().zip(sums.chunks_exact(all.len())) {
            self.gram[term] = Some(products.to_vec());
        }
    }

    pub(super) fn add_terms(&mut self, terms: &[usize]) {
        self.fetch(terms);
        for &term in terms {
            let Some(products) = self.gram[term].take().filter(|_| self.is_live(term)) else {
                continue;
            };
            let coordinates = self.overlaps.iter().map(|overlaps| overlaps[term]).collect();
            let Some(norm) =
                self.push(Member::Term(term), coordinates, self.design.squares[term], products)
            else {
                continue;
            };
            for target in &mut self.targets {
                let explained = target.products[term] / norm;
                add_scaled(
                    &mut target.products,
                    -explained,
                    &self.overlaps[self.overlaps.len() - 1],
                );
                target.squares = (target.squares - explained * explained).max(1e-12);
            }
        }
    }

    /// Sets the residuals by which terms are judged.
    pub(super) fn aim_at(&mut self, residuals: &[impl AsRef<[f64]>]) {
        let target = |(products, residual): (Vec<f64>, &[f64])| Target {
            products,
            squares: dot(residual, residual) + 1e-12,
        };
        self.targets = self
            .with_terms(residuals)
            .into_iter()
            .zip(residuals.iter().map(AsRef::as_ref))
            .map(target)
            .collect();
    }

    /// The t² of a term, summed over the two halves of the targets. Of each half the largest counts.
    pub(super) fn gain(&self, term: usize) -> f64 {
        if !self.is_live(term) {
            return 0.0;
        }
        let share = |target: &Target| target.products[term].powi(2) / target.squares;
        let halves = self.targets.chunks(self.targets.len().div_ceil(2));
        let sum: f64 = halves.map(|half| half.iter().map(share).fold(0.0, f64::max)).sum();
        sum * (self.design.rows() - self.size()) as f64 / self.left[term]
    }

    /// Adds the best term while its gain passes a threshold, up to a share of the rows.
    pub(super) fn add_greedily(&mut self, threshold: f64, share: f64) -> Vec<usize> {
        let mut chosen = Vec::new();
        while self.vacancies(share) > 0 {
            let gains: Vec<f64> = (0..self.left.len()).map(|term| self.gain(term)).collect();
            let mut passing: Vec<usize> =
                (0..gains.len()).filter(|&term| gains[term] >= threshold).collect();
            passing.sort_by(|&a, &b| gains[b].total_cmp(&gains[a]));
            let Some(&best) = passing.first() else { break };
            if self.gram[best].is_none() {
                // A pass over many rows costs more than the products, so it fetches more.
                let count = FETCHED * (1 + self.design.rows() / 5000).min(8);
                self.fetch(&passing[..passing.len().min(count)]);
            }
            self.add_terms(&[best]);
            self.left[best] = 0.0;
            chosen.push(best);
        }
        chosen
    }
}

pub(super) fn parts(vectors: &[impl AsRef<[f64]>], rows: Range<usize>) -> Vec<&[f64]> {
    vectors.iter().map(|vector| &vector.as_ref()[rows.clone()]).collect()
}

pub(super) fn dot(a: &[f64], b: &[f64]) -> f64 {
    depmeter_simd::vectorize!(simd => depmeter_simd::dot(simd, a, b))
}

/// The ranking of numbers that the fit has made.
pub(super) fn ranking(values: &[f64]) -> depmeter_copula::Ranking {
    depmeter_copula::Ranking::new(values).expect("a fit gives no NaN")
}
