//! The figures of `--plot`.

use std::path::PathBuf;
use std::str::FromStr;

use anyhow::{Context, Result};
use depmeter::Findings;
use depmeter::analysis::{Estimate, Event, Matrix};
use depmeter::rdc::AdaptiveFit;
use depmeter_figure::{Anchor, Area, Axes, Figure, PALETTE, Scale, Stroke, shortened};

/// More columns would not be legible, and take long to cluster.
pub(crate) const MAX_COLUMNS: usize = 300;

/// More dots, or points of a line, would not show more.
const MAX_POINTS: usize = 4000;
const MAX_MARKS: usize = 200;

/// The characters of a name that fit beside a figure, and the pixels of each.
const NAME_LENGTH: usize = 32;
const CHARACTER: f64 = 6.8;

/// A file whose name ends in `.svg` or `.png`.
#[derive(Clone)]
pub(crate) struct Destination {
    path: PathBuf,
    is_png: bool,
}

impl FromStr for Destination {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let path = PathBuf::from(text);
        if path.parent().is_some_and(|folder| !folder.as_os_str().is_empty() && !folder.is_dir()) {
            return Err("its folder does not exist");
        }
        match path.extension().map(std::ffi::OsStr::to_ascii_lowercase) {
            Some(extension) if extension == "svg" || extension == "png" => {
                Ok(Self { is_png: extension == "png", path })
            }
            _ => Err("the name must end in .svg or .png"),
        }
    }
}

impl Destination {
    pub(crate) fn save(&self, figure: &Figure) -> Result<()> {
        let bytes = if self.is_png { figure.png()? } else { figure.svg().into_bytes() };
        std::fs::write(&self.path, bytes)
            .with_context(|| format!("cannot write {}", self.path.display()))
    }
}

pub(crate) fn heat_map(matrix: &Matrix, names: &[&str], measure: &str) -> Figure {
    let (order, rows) = (matrix.clustered_order(), matrix.rows());
    let names: Vec<String> = names.iter().map(|name| shortened(name, NAME_LENGTH)).collect();
    let margin =
        16.0 + CHARACTER * names.iter().map(|name| name.chars().count()).max().unwrap_or(0) as f64;
    let cell = (400.0 / order.len() as f64).round().clamp(12.0, 48.0);
    let area = Area::new(margin, 12.0, cell * order.len() as f64, cell * order.len() as f64);
    let pairs = || {
        rows.iter()
            .enumerate()
            .flat_map(|(x, row)| row.iter().enumerate().filter(move |cell| cell.0 != x))
            .filter_map(|cell| *cell.1)
    };
    let largest = pairs().map(f64::abs).fold(0.0, f64::max);
    // Scores without a natural top, or far below 1 by nature, are scaled to their largest.
    let top = if largest > 1.0 || rows[0][0].is_some_and(|own| own < 0.5) {
        format!("{largest:.1e}").parse().unwrap_or(1.0)
    } else {
        1.0_f64
    };
    let mut figure = Figure::new(area.right() + 95.0, area.bottom() + margin);
    for (down, &x) in order.iter().enumerate() {
        let offset = cell * down as f64;
        for (across, &y) in order.iter().enumerate() {
            figure.heat(
                Area::new(area.left + cell * across as f64, area.top + offset, cell, cell),
                rows[x][y].map(|score| score.abs() / top.max(f64::MIN_POSITIVE)),
            );
        }
        figure.text(area.left - 5.0, area.top + offset + cell / 2.0 + 4.0, Anchor::End, &names[x]);
        figure.text(
            area.left + offset + cell / 2.0 + 4.0,
            area.bottom() + 5.0,
            Anchor::EndUpright,
            &names[x],
        );
    }
    let label = if pairs().any(|score| score < 0.0) {
        format!("size of {measure}")
    } else {
        measure.to_owned()
    };
    figure.heat_key(
        Area::new(area.right() + 32.0, area.top, 12.0, area.height.min(200.0)),
        top,
        &label,
    );
    figure
}

/// The direct links as arcs beside a list of the columns, in which linked ones stand close together.
pub(crate) fn links(findings: &Findings) -> Figure {
    const ROW: f64 = 22.0;
    let is_direct = |&row: &usize| findings.text("explained_by", row).is_none_or(str::is_empty);
    let rows: Vec<usize> = (0..findings.rows()).filter(is_direct).collect();
    let ends = |row: usize| ["x", "y"].map(|end| findings.text(end, row).unwrap_or_default());
    // The strongest links join the chains of columns first.
    let mut chains: Vec<Vec<&str>> = Vec::new();
    for &row in &rows {
        let mut joined = Vec::new();
        for (side, end) in ends(row).into_iter().enumerate().filter(|(_, end)| !end.is_empty()) {
            if joined.contains(&end) {
                continue;
            }
            let known = chains.iter().position(|chain| chain.contains(&end));
            let mut chain = known.map_or(vec![end], |index| chains.remove(index));
            if chain[..chain.len() / 2].contains(&end) == (side == 0) {
                chain.reverse();
            }
            joined.extend(chain);
        }
        chains.push(joined);
    }
    let names = chains.concat();
    let margin = 16.0
        + CHARACTER
            * names.iter().map(|name| name.chars().count().min(NAME_LENGTH)).max().unwrap_or(0)
                as f64;
    let height = ROW * names.len() as f64;
    let mut figure = Figure::new(margin + 60.0 + (height / 2.0).max(280.0), height + 60.0);
    let down =
        |name: &str| 24.0 + ROW * names.iter().position(|other| *other == name).unwrap_or(0) as f64;
    for &row in rows.iter().rev() {
        let ([first, second], score) =
            (ends(row).map(down), findings.number("score", row).unwrap_or(0.0).abs());
        let (middle, radius) = (first.midpoint(second), (second - first).abs() / 2.0);
        let point = |step: u32| {
            let (sine, cosine) = (std::f64::consts::PI * f64::from(step) / 40.0).sin_cos();
            (margin + radius * sine, middle - radius * cosine)
        };
        figure.line(
            (0..=40).map(point),
            Stroke { width: 0.3 + 5.0 * score * score, ..PALETTE[1].into() },
        );
    }
    figure.dots(names.iter().map(|name| (margin, down(name))), 4.0, PALETTE[6]);
    for name in &names {
        figure.text(margin - 9.0, down(name) + 4.0, Anchor::End, &shortened(name, NAME_LENGTH));
    }
    let caption = if rows.is_empty() {
        "No direct link was found."
    } else {
        "Direct links. A thicker one is stronger."
    };
    figure.text(10.0, height + 45.0, Anchor::Start, caption);
    figure
}

/// A bar as long as its lag for each discovery.
pub(crate) fn leads(findings: &Findings) -> Figure {
    const MAX_BARS: usize = 40;
    let is_discovery = |&row: &usize| findings.number("q_value", row) <= Some(0.05);
    let rows: Vec<usize> = (0..findings.rows()).filter(is_discovery).take(MAX_BARS).collect();
    let lag = |row: usize| findings.number("lag", row).unwrap_or(0.0);
    let longest = rows.iter().map(|&row| lag(row)).fold(1.0, f64::max);
    let (margin, height) = (2.0 * CHARACTER * NAME_LENGTH as f64, 22.0 * rows.len() as f64);
    let mut figure = Figure::new(margin + 440.0, height + 50.0);
    for (place, &row) in rows.iter().enumerate() {
        let [x, y] = ["x", "y"]
            .map(|end| shortened(findings.text(end, row).unwrap_or_default(), NAME_LENGTH - 4));
        let (down, length) = (14.0 + 22.0 * place as f64, 2.0 + 300.0 * lag(row) / longest);
        figure.text(
            margin - 8.0,
            down + 11.0,
            Anchor::End,
            &format!("{x} {} {y}", if lag(row) > 0.0 { "leads" } else { "moves with" }),
        );
        figure.fill(Area::new(margin, down, length, 14.0), PALETTE[1]);
        let score = findings
            .number("score", row)
            .map(|score| format!(", score {score:.2}"))
            .unwrap_or_default();
        figure.text(
            margin + length + 6.0,
            down + 11.0,
            Anchor::Start,
            &format!("lag {}{score}", lag(row)),
        );
    }
    let caption = if rows.is_empty() {
        "No lag is a discovery."
    } else {
        "The surest lags, in rows, at a false discovery rate of 0.05."
    };
    figure.text(margin, height + 36.0, Anchor::Middle, caption);
    figure
}

/// The data, each side's transform, and the two transforms against each other. A group is shown by
/// its first column.
pub(crate) fn transforms(fit: &AdaptiveFit, [x, y]: [&[f64]; 2], names: [&str; 2]) -> Figure {
    let [x_name, y_name] = names.map(|name| shortened(name, NAME_LENGTH));
    let (f, g) = (&fit.transform_x[..], &fit.transform_y[..]);
    let panels = [
        ("The data".to_owned(), (x, &x_name[..]), (y, &y_name[..])),
        (format!("Transformed: ardc = {:.2}", fit.test.score), (f, "f"), (g, "g")),
        (format!("f, at resolution {}", fit.resolution_x), (x, &x_name), (f, "f")),
        (format!("g, at resolution {}", fit.resolution_y), (y, &y_name), (g, "g")),
    ];
    let mut figure = Figure::new(760.0, 620.0);
    for (index, (title, across, up)) in panels.into_iter().enumerate() {
        let area = Area::new(
            80.0 + 375.0 * (index % 2) as f64,
            28.0 + 305.0 * (index / 2) as f64,
            285.0,
            240.0,
        );
        let points: Vec<(f64, f64)> = across
            .0
            .iter()
            .copied()
            .zip(up.0.iter().copied())
            .step_by(x.len().div_ceil(MAX_POINTS))
            .collect();
        let axes = Axes::around(area, &points);
        axes.frame(&mut figure, across.1, up.1);
        axes.dots(&mut figure, points, if x.len() > 1000 { 1.1 } else { 1.8 }, PALETTE[1]);
        figure.title(area, &title);
    }
    figure
}

/// The scores of a stream, thinned as it grows.
pub(crate) struct Trace {
    measure: String,
    labels: Vec<String>,
    lines: Vec<Vec<(f64, f64)>>,
    marks: Vec<(usize, f64, Event, String)>,
    seen: usize,
    stride: usize,
}

impl Trace {
    pub(crate) fn new(measure: &str, labels: Vec<String>) -> Self {
        Self {
            measure: measure.to_owned(),
            lines: vec![Vec::new(); labels.len()],
            labels,
            marks: Vec::new(),
            seen: 0,
            stride: 1,
        }
    }

    pub(crate) fn add(&mut self, estimate: &Estimate, description: &str) {
        let event = estimate.event.filter(|_| self.marks.len() < MAX_MARKS);
        self.marks.extend(event.map(|event| {
            (estimate.subspace, estimate.row as f64, event, shortened(description, NAME_LENGTH))
        }));
        if (self.seen / self.lines.len()).is_multiple_of(self.stride) {
            self.lines[estimate.subspace]
                .push((estimate.row as f64, estimate.score.clone().unwrap_or(f64::NAN)));
        }
        self.seen += 1;
        if self.lines.iter().all(|line| line.len() >= MAX_POINTS) {
            self.lines
                .iter_mut()
                .for_each(|line| *line = line.iter().copied().step_by(2).collect());
            self.stride *= 2;
        }
    }

    pub(crate) fn figure(&self) -> Figure {
        let mut figure = Figure::new(900.0, 10.0 + 290.0 * self.lines.len() as f64);
        for (index, (label, line)) in self.labels.iter().zip(&self.lines).enumerate() {
            let area = Area::new(70.0, 28.0 + 290.0 * index as f64, 805.0, 225.0);
            let axes = Axes::new(
                area,
                Scale::around(line.iter().map(|point| point.0).chain([0.0])),
                Scale::around(line.iter().map(|point| point.1)),
            );
            for (_, row, event, text) in self.marks.iter().filter(|mark| mark.0 == index) {
                let x = axes.place((*row, 0.0)).0;
                let colour = if matches!(event, Event::Alarm(_)) { PALETTE[0] } else { PALETTE[2] };
                figure.line(
                    [(x, area.top), (x, area.bottom())],
                    Stroke { width: 1.0, ..colour.into() },
                );
                figure.text(x - 3.0, area.top + area.height / 2.0, Anchor::MiddleUpright, text);
            }
            line.split(|point| point.1.is_nan()).for_each(|stretch| {
                axes.line(&mut figure, stretch.iter().copied(), PALETTE[1].into())
            });
            axes.frame(&mut figure, "row", &self.measure);
            figure.title(area, &shortened(label, 110));
        }
        figure
    }
}
