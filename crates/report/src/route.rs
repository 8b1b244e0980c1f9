//! Lines that go round the boxes of a graph. One that ran behind a name would seem to end there.
//!
//! Each is the shortest path through the boxes' corners that can see each other (Lozano-Pérez and Wesley, 1979).

use crate::network::{Point, ROOM, distance};

/// A line keeps this far from a box. That is under half the room between two, so a way always exists.
const CLEARANCE: f64 = 0.4 * ROOM;

/// A bend counts as this many pixels, and as `SHARED_BEND` more for each line that already bends there.
const BEND: f64 = 15.0;
const SHARED_BEND: f64 = 300.0;

/// Where a line bends, the next may do so this much further out.
const LANE: f64 = 6.0;

struct Block {
    centre: Point,
    /// From its centre to its sides, with the clearance.
    reach: Point,
}

struct Corner {
    point: Point,
    /// The way out from its box on each axis, as 1 or −1.
    outward: Point,
    lines: usize,
}

pub(crate) struct Router {
    blocks: Vec<Block>,
    corners: Vec<Corner>,
}

impl Block {
    /// Whether the segment between two points enters it, by Liang and Barsky's clipping (1984).
    fn is_crossed(&self, from: Point, to: Point) -> bool {
        let (mut enters, mut leaves) = (0.0_f64, 1.0_f64);
        for axis in 0..2 {
            // A line along a side does not enter.
            let reach = self.reach[axis] - 0.1;
            let [first, second] = [-reach, reach]
                .map(|side| (self.centre[axis] + side - from[axis]) / (to[axis] - from[axis]));
            enters = enters.max(first.min(second));
            leaves = leaves.min(first.max(second));
        }
        enters < leaves
    }
}

impl Router {
    /// For boxes with these centres and sizes.
    pub(crate) fn new(centres: &[Point], sizes: &[Point]) -> Self {
        let mut router = Self { blocks: Vec::new(), corners: Vec::new() };
        for (&centre, size) in centres.iter().zip(sizes) {
            let reach = size.map(|side| side / 2.0 + CLEARANCE);
            for [across, down] in [[-1.0, -1.0], [-1.0, 1.0], [1.0, -1.0], [1.0, 1.0]] {
                let point = [centre[0] + across * reach[0], centre[1] + down * reach[1]];
                router.corners.push(Corner { point, outward: [across, down], lines: 0 });
            }
            router.blocks.push(Block { centre, reach });
        }
        router
    }

    /// The points of the line from one box to another, by Dijkstra's search.
    pub(crate) fn path(&mut self, ends: [usize; 2]) -> Vec<Point> {
        let mut points = Vec::from_iter(self.corners.iter().map(|corner| corner.point));
        let (start, goal) = (points.len(), points.len() + 1);
        points.extend(ends.map(|end| self.blocks[end].centre));
        let is_clear = |from: usize, to: usize| {
            let is_own =
                |block: usize| from == start && block == ends[0] || to == goal && block == ends[1];
            let mut others = self.blocks.iter().enumerate().filter(|&(block, _)| !is_own(block));
            !others.any(|(_, block)| block.is_crossed(points[from], points[to]))
        };
        if is_clear(start, goal) {
            return vec![points[start], points[goal]];
        }

        let (mut costs, mut before) =
            (vec![f64::INFINITY; points.len()], vec![start; points.len()]);
        let (mut open, mut nearest) = (Vec::from_iter(0..points.len()), start);
        costs[start] = 0.0;
        while nearest != goal {
            open.retain(|&point| point != nearest);
            for &next in &open {
                let bend =
                    self.corners.get(next).map_or(0.0, |own| BEND + SHARED_BEND * own.lines as f64);
                let cost = costs[nearest] + distance(points[nearest], points[next]) + bend;
                if cost < costs[next] && is_clear(nearest, next) {
                    (costs[next], before[next]) = (cost, nearest);
                }
            }
            nearest =
                open.iter().copied().min_by(|&a, &b| costs[a].total_cmp(&costs[b])).unwrap_or(goal);
        }

        let (mut path, mut at) = (vec![points[goal]], before[goal]);
        while at != start {
            self.take_corner(at);
            path.push(points[at]);
            at = before[at];
        }
        path.push(points[start]);
        path.reverse();
        path
    }

    fn take_corner(&mut self, corner: usize) {
        let Corner { point, outward, lines } = self.corners[corner];
        self.corners[corner].lines += 1;
        if lines == 0 {
            let point = [0, 1].map(|axis| point[axis] + LANE * outward[axis]);
            self.corners.push(Corner { point, outward, lines });
        }
    }
}

#[test]
fn no_line_of_a_clique_runs_behind_another_box() {
    let edges = Vec::from_iter((0..12).flat_map(|a| (0..a).map(move |b| [a, b])));
    let sizes = [[170.0, 22.0]; 12];
    let centres = crate::network::layout(&sizes, &edges);
    let (mut router, mut bent) = (Router::new(&centres, &sizes), 0);
    for edge in edges {
        let path = router.path(edge);
        assert_eq!([path[0], path[path.len() - 1]], edge.map(|node| centres[node]));
        bent += usize::from(path.len() > 2);
        for (leg, step) in path.windows(2).flat_map(|leg| (0..=500).map(move |step| (leg, step))) {
            let at = |axis: usize| {
                leg[0][axis] + f64::from(step) / 500.0 * (leg[1][axis] - leg[0][axis])
            };
            for other in (0..12).filter(|node| !edge.contains(node)).map(|node| centres[node]) {
                assert!((at(0) - other[0]).abs() > 85.0 || (at(1) - other[1]).abs() > 11.0);
            }
        }
    }
    assert!(bent > 0);
}
