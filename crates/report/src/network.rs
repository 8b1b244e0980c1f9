//! Where the names of a graph stand, so that neither they nor the middles of the lines cover each other.
//!
//! Stress minimisation by stochastic gradient descent (Zheng, Pawar and Goodman, 2018) gives a first
//! layout. Boxes that overlap are then pushed apart.

use depmeter::measure::Random;

/// The pixels of one link across and down. Names are wider than high.
const STRETCH: [f64; 2] = [125.0, 75.0];

const EPOCHS: usize = 60;

/// The layout is started this many times, and the one with the least stress is kept.
const STARTS: u64 = 4;

/// The room between two boxes, through which a line can pass, and around the middle of a line.
pub(crate) const ROOM: f64 = 14.0;

/// After `PUSHES` rounds of pushing, the whole layout is enlarged by this factor.
const PUSHES: usize = 80;
const GROWTH: f64 = 1.12;
const MAX_GROWTHS: usize = 30;

pub(crate) type Point = [f64; 2];

/// The centre of each node's box. The boxes have these sizes, and no two edges join the same nodes.
pub(crate) fn layout(sizes: &[Point], edges: &[[usize; 2]]) -> Vec<Point> {
    let distances = distances(sizes.len(), edges);
    let starts = (0..STARTS).map(|start| descended(&distances, start));
    let best = starts.min_by(|a, b| stress(a, &distances).total_cmp(&stress(b, &distances)));
    let mut points = upright(best.unwrap_or_default());
    scale(&mut points, STRETCH);

    let nodes = sizes.iter().enumerate().map(|(node, &size)| Obstacle { ends: [node; 2], size });
    let middles = edges.iter().map(|&ends| Obstacle { ends, size: [0.0; 2] });
    let obstacles: Vec<Obstacle> = nodes.chain(middles).collect();
    for _ in 0..MAX_GROWTHS {
        for round in 0..PUSHES {
            if round < PUSHES / 2 {
                push_off_lines(&mut points, sizes, edges);
            }
            if !push_apart(&mut points, &obstacles) && round >= PUSHES / 2 {
                return points;
            }
        }
        scale(&mut points, [GROWTH; 2]);
    }
    points
}

fn scale(points: &mut [Point], factors: [f64; 2]) {
    for point in points {
        *point = [point[0] * factors[0], point[1] * factors[1]];
    }
}

/// The links on the shortest path between each two nodes (Floyd and Warshall), if there is a path.
fn distances(count: usize, edges: &[[usize; 2]]) -> Vec<Vec<f64>> {
    let mut all = vec![vec![f64::INFINITY; count]; count];
    for &[a, b] in edges {
        (all[a][b], all[b][a]) = (1.0, 1.0);
    }
    for via in 0..count {
        for a in 0..count {
            for b in 0..count {
                all[a][b] = all[a][b].min(all[a][via] + all[via][b]);
            }
        }
    }
    // Separate parts stand about as far apart as the nodes of a compact layout do.
    let apart = 1.0 + 0.4 * (count as f64).sqrt();
    all.iter_mut()
        .flatten()
        .filter(|distance| distance.is_infinite())
        .for_each(|distance| *distance = apart);
    all
}

fn pairs(count: usize) -> impl Iterator<Item = [usize; 2]> {
    (0..count).flat_map(|a| (0..a).map(move |b| [a, b]))
}

fn difference(a: Point, b: Point) -> Point {
    [a[0] - b[0], a[1] - b[1]]
}

fn length([x, y]: Point) -> f64 {
    x.hypot(y).max(1e-9)
}

pub(crate) fn distance(a: Point, b: Point) -> f64 {
    length(difference(a, b))
}

fn shift(point: &mut Point, direction: Point, by: f64) {
    *point = [point[0] + by * direction[0], point[1] + by * direction[1]];
}

fn stress(points: &[Point], distances: &[Vec<f64>]) -> f64 {
    let error = |[a, b]: [usize; 2]| distance(points[a], points[b]) / distances[a][b] - 1.0;
    pairs(points.len()).map(|pair| error(pair).powi(2)).sum()
}

fn descended(distances: &[Vec<f64>], start: u64) -> Vec<Point> {
    let mut random = Random::new(depmeter::DEFAULT_SEED, "layout", start);
    let mut points = Vec::from_iter(distances.iter().map(|_| [random.normal(), random.normal()]));
    let mut pairs = Vec::from_iter(pairs(points.len()));
    let first_rate = distances.iter().flatten().fold(1.0_f64, |most, one| most.max(one * one));
    for epoch in 0..EPOCHS {
        let rate = first_rate * (0.02 / first_rate).powf(epoch as f64 / EPOCHS as f64);
        random.shuffle(&mut pairs);
        for &[a, b] in &pairs {
            let (apart, wanted) = (difference(points[a], points[b]), distances[a][b]);
            let step = (rate / (wanted * wanted)).min(1.0) * (1.0 - wanted / length(apart)) / 2.0;
            shift(&mut points[a], apart, -step);
            shift(&mut points[b], apart, step);
        }
    }
    points
}

/// Turned so that its longest direction runs down, as a page does.
fn upright(points: Vec<Point>) -> Vec<Point> {
    let (mut squares, mut products) = (0.0, 0.0);
    for [a, b] in pairs(points.len()) {
        let [x, y] = difference(points[a], points[b]);
        squares += x * x - y * y;
        products += 2.0 * x * y;
    }
    let (sin, cos) = (f64::atan2(products, squares) / 2.0).sin_cos();
    points.into_iter().map(|[x, y]| [y * cos - x * sin, x * cos + y * sin]).collect()
}

/// A box halfway between two nodes, or on one.
struct Obstacle {
    ends: [usize; 2],
    size: Point,
}

impl Obstacle {
    fn centre(&self, points: &[Point]) -> Point {
        [0, 1].map(|axis| points[self.ends[0]][axis].midpoint(points[self.ends[1]][axis]))
    }

    fn shift(&self, points: &mut [Point], axis: usize, by: f64) {
        points[self.ends[0]][axis] += by;
        if self.ends[1] != self.ends[0] {
            points[self.ends[1]][axis] += by;
        }
    }
}

/// Moves each two boxes that overlap apart by the shorter way. It says whether there were any.
fn push_apart(points: &mut [Point], obstacles: &[Obstacle]) -> bool {
    let mut has_moved = false;
    for [a, b] in pairs(obstacles.len()).map(|pair| pair.map(|index| &obstacles[index])) {
        let apart = difference(a.centre(points), b.centre(points));
        let overlap =
            [0, 1].map(|axis| a.size[axis].midpoint(b.size[axis]) + ROOM - apart[axis].abs());
        if overlap[0] > 0.0 && overlap[1] > 0.0 {
            let axis = usize::from(overlap[1] < overlap[0]);
            let by = (overlap[axis] / 2.0 + 0.5).copysign(apart[axis]);
            a.shift(points, axis, by);
            b.shift(points, axis, -by);
            has_moved = true;
        }
    }
    has_moved
}

/// A line that runs behind a name would seem to end there.
fn push_off_lines(points: &mut [Point], sizes: &[Point], edges: &[[usize; 2]]) {
    for &[from, to] in edges {
        for node in (0..sizes.len()).filter(|node| ![from, to].contains(node)) {
            let (line, own) =
                (difference(points[to], points[from]), difference(points[node], points[from]));
            let normal = [-line[1] / length(line), line[0] / length(line)];
            let along = (own[0] * line[0] + own[1] * line[1]) / length(line).powi(2);
            let across = own[0] * normal[0] + own[1] * normal[1];
            let reach = (sizes[node][0] * normal[0].abs())
                .midpoint(sizes[node][1] * normal[1].abs())
                + ROOM;
            if (0.0..1.0).contains(&along) && across.abs() < reach {
                shift(&mut points[node], normal, (0.3 * (reach - across.abs())).copysign(across));
            }
        }
    }
}

#[test]
fn no_box_covers_another_or_the_middle_of_a_line() {
    let clique = Vec::from_iter(pairs(11));
    let star = Vec::from_iter((1..40).map(|node| [0, node]));
    let couples = Vec::from_iter((0..20).map(|couple| [2 * couple, 2 * couple + 1]));
    for (count, edges) in [(11, clique), (40, star), (40, couples)] {
        let points = layout(&vec![[170.0, 22.0]; count], &edges);
        let covers = |node: usize, other: Point, [width, height]: Point| {
            let [x, y] = difference(points[node], other);
            x.abs() < width && y.abs() < height
        };
        assert!(pairs(count).all(|[a, b]| !covers(a, points[b], [170.0, 22.0])));
        for &ends in &edges {
            let middle = Obstacle { ends, size: [0.0; 2] }.centre(&points);
            assert!((0..count).all(|node| !covers(node, middle, [85.0, 11.0])));
        }
    }
}
