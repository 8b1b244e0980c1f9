//! Two columns that share causes, and whole graphs of causes: data for conditional tests.

use crate::draws::Draws;

/// Columns x and y, which some given columns confound.
#[derive(Clone, Copy, Debug)]
pub struct Scenario {
    /// Its name.
    pub name: &'static str,
    /// The number of given columns.
    pub given: usize,
    /// The places of the columns that hold categories, among x, y and the given ones.
    pub categorical: &'static [usize],
    /// Whether the given columns act through a sum or a product, which a test must find first.
    pub is_hard: bool,
    link: Link,
    /// From standard normal given values, which it may change, and the two noises to x and y.
    row: fn(&mut [f64], [f64; 2], &Fixed) -> [f64; 2],
}

/// How the noise of y follows that of x, where it does.
#[derive(Clone, Copy, Debug)]
enum Link {
    Linear(f64),
    Square,
    Wave,
    Spread,
    Flip,
    /// y follows x itself, and not its noise.
    Direct,
}

/// What is drawn once for a whole sample.
#[derive(Debug)]
struct Fixed {
    outer: [fn(f64) -> f64; 2],
    normals: [f64; 40],
}

const OUTER: [fn(f64) -> f64; 5] =
    [|t| t, |t| t * t, |t| t.powi(3), f64::tanh, |t| (-t.abs()).exp()];

const fn scenario(
    name: &'static str,
    given: usize,
    row: fn(&mut [f64], [f64; 2], &Fixed) -> [f64; 2],
) -> Scenario {
    Scenario { name, given, categorical: &[], is_hard: false, link: Link::Linear(1.0), row }
}

const fn post_nonlinear(name: &'static str, given: usize) -> Scenario {
    let row = |z: &mut [f64], [a, b]: [f64; 2], fixed: &Fixed| {
        let sum = z.iter().sum::<f64>() / (z.len() as f64).sqrt();
        [fixed.outer[0](sum + a), fixed.outer[1](sum + b)]
    };
    Scenario { link: Link::Linear(1.7), ..scenario(name, given, row) }
}

const fn shaped(name: &'static str, link: Link) -> Scenario {
    Scenario {
        link,
        ..scenario(name, 2, |z, [a, b], _| {
            [z[0].tanh() + 0.5 * z[1] + a, z[0].sin() + 0.4 * z[1] * z[1] + b]
        })
    }
}

const fn hard(
    name: &'static str,
    given: usize,
    row: fn(&mut [f64], [f64; 2], &Fixed) -> [f64; 2],
) -> Scenario {
    Scenario { is_hard: true, ..scenario(name, given, row) }
}

fn shared(mean: f64, spread: f64, noises: [f64; 2]) -> [f64; 2] {
    noises.map(|noise| mean + spread * noise)
}

/// One of `count` equally likely classes, from a standard normal number.
fn class(normal: f64, count: f64) -> f64 {
    ((1000.0 * normal).rem_euclid(1.0) * count).floor()
}

/// The effect of a category, between -2 and 2. It follows no curve of the code.
fn effect(code: f64) -> f64 {
    2.0 * (code * code + code).sin()
}

/// All scenarios.
pub const SCENARIOS: [Scenario; 32] = [
    scenario("linear", 3, |z, [a, b], _| {
        [0.8 * z[0] + 0.5 * z[1] - 0.4 * z[2] + a, 0.6 * z[0] - 0.3 * z[1] - 0.7 * z[2] + b]
    }),
    post_nonlinear("pnl1", 1),
    post_nonlinear("pnl3", 3),
    post_nonlinear("pnl5", 5),
    scenario("strong", 1, |z, [a, b], _| {
        [z[0] + 0.5 * (2.0 * z[0]).tanh() + 0.1 * a, z[0] + 0.2 * z[0] * z[0] + 0.1 * b]
    }),
    scenario("strong3", 3, |z, noises, _| {
        shared(z[0] + z[1].tanh() + 0.4 * z[2] * z[2], 0.1, noises)
    }),
    scenario("wiggly", 1, |z, [a, b], _| {
        [(6.0 * z[0]).sin() + 0.3 * a, (6.0 * z[0] + 0.5).sin() + 0.3 * b]
    }),
    scenario("variance", 2, |z, noises, _| shared(0.0, (0.6 * z[0] + 0.4 * z[1]).exp(), noises)),
    scenario("product", 3, |z, noises, _| shared(z[0] * z[1], 0.5, noises)),
    Scenario {
        categorical: &[2, 3],
        ..scenario("categorical", 2, |z, noises, fixed| {
            (z[0], z[1]) = (class(z[0], 5.0), class(z[1], 4.0));
            let cell = (4.0 * z[0] + z[1]) as usize;
            shared(fixed.normals[cell], (0.3 * fixed.normals[20 + cell]).exp(), noises)
        })
    },
    Scenario {
        categorical: &[1, 3],
        link: Link::Linear(1.7),
        ..scenario("mixed", 3, |z, [a, b], _| {
            (z[0], z[1], z[2]) = ((2.0 * z[0]).round(), class(z[1], 3.0), z[2].max(0.0));
            let mean = 0.4 * z[0] + [0.0, 1.0, -0.7][z[1] as usize] + z[2] * z[2] / 2.0;
            [(0.5 * (mean + a)).exp().floor(), f64::from(mean + b > 0.5)]
        })
    },
    scenario("ten", 10, |z, noises, _| {
        let bounded: f64 = z[..4].iter().map(|z| (2.0 * z).tanh()).sum();
        shared((bounded + z[4..7].iter().map(|z| z.abs()).sum::<f64>() + z[7]) / 2.0, 1.0, noises)
    }),
    shaped("square", Link::Square),
    shaped("wave", Link::Wave),
    shaped("spread", Link::Spread),
    shaped("flip", Link::Flip),
    Scenario {
        link: Link::Direct,
        ..scenario("direct", 2, |z, [a, b], _| {
            [z[0] + z[1].tanh() + a, z[0].sin() + 0.4 * z[1] * z[1] + b]
        })
    },
    scenario("kink", 2, |z, noises, _| shared(z[0].abs() + (z[1] - 0.7).max(0.0), 0.2, noises)),
    scenario("jump", 2, |z, noises, _| {
        shared(2.0 * f64::from(z[0] > 0.4) + 0.5 * z[1], 0.4, noises)
    }),
    scenario("stairs", 2, |z, noises, _| shared((3.0 * z[0]).floor() + z[1], 0.3, noises)),
    scenario("floor", 2, |z, noises, _| {
        shared(z[0] + 0.5 * z[1], 0.15, noises).map(|value| value.max(0.0))
    }),
    scenario("rounded", 1, |z, noises, _| shared(6.0 * z[0], 0.6, noises).map(f64::round)),
    scenario("ratings", 2, |z, noises, _| {
        shared(1.5 * z[0] + z[1], 0.7, noises).map(|value| value.round().clamp(-2.0, 2.0))
    }),
    Scenario {
        categorical: &[0, 1],
        link: Link::Linear(2.5),
        ..scenario("classes", 1, |z, noises, _| {
            shared(2.0 * (3.0 * z[0]).sin(), 0.5, noises)
                .map(|value| value.round().clamp(-2.0, 2.0) + 2.0)
        })
    },
    scenario("codes", 1, |z, noises, _| {
        z[0] = class(z[0], 50.0);
        shared(effect(z[0]), 1.0, noises)
    }),
    Scenario {
        categorical: &[2, 3],
        ..scenario("factors", 2, |z, noises, _| {
            (z[0], z[1]) = (class(z[0], 30.0), class(z[1], 30.0));
            shared(effect(z[0]) + effect(30.0 + z[1]), 1.0, noises)
        })
    },
    scenario("dummies", 12, |z, noises, _| {
        z.iter_mut().for_each(|value| *value = f64::from(*value > 0.5));
        shared(z.iter().zip(1..).map(|(flag, code)| flag * effect(code.into())).sum(), 1.0, noises)
    }),
    hard("ridge", 5, |z, noises, _| shared(z.iter().sum::<f64>().sin(), 0.5, noises)),
    hard("checker", 2, |z, noises, _| shared((z[0] * z[1]).signum(), 0.5, noises)),
    hard("diagstep", 2, |z, noises, _| shared(f64::from(z[0] + z[1] > 0.0), 0.3, noises)),
    hard("terraces", 2, |z, noises, _| shared((z[0] + z[1]).floor(), 0.3, noises)),
    hard("terraces4", 4, |z, noises, _| {
        shared((z[0] + 0.7 * z[1] - 0.5 * z[2] + 0.3 * z[3]).floor(), 0.3, noises)
    }),
];

impl Scenario {
    /// The columns x, y and the given ones. Unless they are `linked`, x and y are independent given
    /// the rest. A link fades with the root of the rows, so that power stays informative.
    pub fn sample(&self, rows: usize, linked: bool, seed: u64) -> Vec<Vec<f64>> {
        let mut draws = Draws::new(seed);
        let fixed = Fixed {
            outer: [(); 2].map(|()| OUTER[draws.index(OUTER.len())]),
            normals: [(); 40].map(|()| draws.normal()),
        };
        let size = f64::from(linked) * (500.0 / rows as f64).sqrt();
        let mut columns = vec![Vec::with_capacity(rows); 2 + self.given];
        for _ in 0..rows {
            let mut given: Vec<f64> = (0..self.given).map(|_| draws.normal()).collect();
            let (a, b) = (draws.normal(), draws.normal());
            let b = match self.link {
                Link::Linear(factor) => b + 0.13 * factor * size * a,
                Link::Square => b + 0.13 * size * (a * a - 1.0),
                Link::Wave => b + 0.3 * size * (3.0 * a).cos(),
                Link::Spread => b * (0.14 * size * a).exp(),
                Link::Flip => b + 0.2 * size * given[0].signum() * a,
                Link::Direct => {
                    b + 0.32 * size * (1.5 * (self.row)(&mut given, [a, b], &fixed)[0]).cos()
                }
            };
            let pair = (self.row)(&mut given, [a, b], &fixed);
            columns
                .iter_mut()
                .zip(pair.into_iter().chain(given))
                .for_each(|(column, value)| column.push(value));
        }
        columns
    }
}

/// Columns that cause each other along the links of a random graph.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Causes {
    /// The columns.
    pub columns: Vec<Vec<f64>>,
    /// The places of each cause and its effect.
    pub links: Vec<[usize; 2]>,
}

const EFFECTS: [fn(f64) -> f64; 6] = [
    |t| t,
    |t| (2.0 * t).tanh(),
    f64::abs,
    |t| (2.0 * t).sin(),
    |t| (-t * t).exp(),
    |t| (1.5 * t).cos(),
];

fn standard(values: impl IntoIterator<Item = f64>) -> ndarray::Array1<f64> {
    let values: ndarray::Array1<f64> = values.into_iter().collect();
    (&values - values.mean().unwrap_or(0.0)) / values.std(0.0)
}

impl Causes {
    /// 20 columns with 30 links. Each is a sum of curves of its causes, plus noise. A `hard` one also
    /// has products of causes, spreads that follow a cause, and distorted scales.
    pub fn sample(rows: usize, hard: bool, seed: u64) -> Self {
        let mut draws = Draws::new(seed);
        let mut pairs: Vec<[usize; 2]> =
            (0..20).flat_map(|effect| (0..effect).map(move |cause| [cause, effect])).collect();
        let links: Vec<[usize; 2]> =
            (0..30).map(|_| pairs.swap_remove(draws.index(pairs.len()))).collect();
        let mut columns: Vec<ndarray::Array1<f64>> = Vec::new();
        for effect in 0..20 {
            let causes: Vec<_> = links
                .iter()
                .filter(|link| link[1] == effect)
                .map(|link| &columns[link[0]])
                .collect();
            let noises: [fn(&mut Draws) -> f64; 3] = [Draws::normal, Draws::uniform, |draws| {
                draws.sign() * (1.0 - draws.uniform()).ln()
            }];
            let noise = noises[draws.index(3)];
            let mut sum =
                standard((0..rows).map(|_| noise(&mut draws))) * (0.5 + 0.5 * draws.uniform());
            if let Some(last) = causes.last().filter(|_| hard && draws.sign() > 0.0) {
                sum *= &last.mapv(|cause| (0.6 * cause.tanh()).exp());
            }
            for cause in &causes {
                sum += &(standard(cause.mapv(EFFECTS[draws.index(6)]))
                    * draws.sign()
                    * (0.4 + 0.6 * draws.uniform()));
            }
            if hard && causes.len() > 1 && draws.sign() > 0.0 {
                sum += &(standard(causes[0] * causes[1]) * 0.7);
            }
            columns.push(standard(sum));
        }
        let scales = [|t| t, f64::exp, f64::sinh, f64::tanh];
        let distort = |column: ndarray::Array1<f64>| {
            column.mapv(scales[if hard { draws.index(4) } else { 0 }]).to_vec()
        };
        Self { columns: columns.into_iter().map(distort).collect(), links }
    }

    /// The F1 score of some links, in either direction, as a guess of these.
    pub fn f1(&self, found: &[[usize; 2]]) -> f64 {
        let is_true = |&&[x, y]: &&[usize; 2]| self.links.contains(&[x.min(y), x.max(y)]);
        2.0 * found.iter().filter(is_true).count() as f64 / (found.len() + self.links.len()) as f64
    }
}
