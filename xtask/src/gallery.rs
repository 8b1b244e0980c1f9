//! `cargo xtask gallery`

use anyhow::Result;
use depmeter_figure::{Anchor, Area, Axes, Figure, PALETTE};
use depmeter_patterns::{GALLERY, Pattern};
use rayon::prelude::*;

use crate::chart::points;
use crate::output::{Output, Table, progress};
use crate::trial::{quantile, score, seed_of};

const ROWS: usize = 800;
const MEASURES: [&str; 7] = ["rdc", "ace", "dcor", "mic", "pearson", "spearman", "kendall"];

/// The poster's scores of one draw, in tenths.
const POSTER: [[i8; 7]; 14] = [
    [10, 10, 10, 10, 10, 10, 10],
    [8, 8, 7, 5, 8, 8, 6],
    [4, 4, 4, 2, 4, 4, 3],
    [1, 1, 1, 1, 0, 0, 0],
    [4, 4, 4, 2, -4, -4, -3],
    [8, 8, 7, 5, -8, -8, -6],
    [10, 10, 10, 10, -10, -10, -10],
    [10, 10, 4, 10, 0, 0, 0],
    [3, 3, 1, 2, 0, 0, 0],
    [5, 5, 1, 2, 0, 0, 0],
    [10, 10, 5, 9, 0, 0, 0],
    [10, 10, 3, 6, 1, 1, 1],
    [10, 10, 2, 6, 0, 0, 0],
    [1, 1, 0, 1, 0, 0, 0],
];

#[derive(clap::Args)]
pub(crate) struct Gallery {
    /// Each score is the median of this many draws
    #[arg(long, value_name = "N", default_value_t = 51)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..))]
    reps: u16,
}

impl Gallery {
    pub(crate) fn run(self, output: &Output, seed: u64) -> Result<()> {
        let mut cells = Table::new(&["shape", "measure"], ["score", "poster"]);
        let mut table = Table::new(&["shape"], MEASURES);
        let mut figure = Figure::new(1000.0, 500.0);
        let mut largest_gap = 0.0_f64;
        for (index, (shape, poster)) in
            progress("gallery", GALLERY.len()).wrap_iter(GALLERY.iter().zip(POSTER).enumerate())
        {
            let scores: Vec<(f64, f64)> = self
                .medians(shape, seed)?
                .into_iter()
                .zip(poster.map(|tenths| f64::from(tenths) / 10.0))
                .collect();
            let texts: Vec<String> = scores
                .iter()
                .map(|(ours, theirs)| {
                    format!("{:.2} ({theirs:.1})", (ours * 100.0).round() / 100.0 + 0.0)
                })
                .collect();
            let area = Area::new(
                12.0 + 141.0 * (index % 7) as f64,
                26.0 + 248.0 * (index / 7) as f64,
                128.0,
                112.0,
            );
            let dots = points(&shape.sample(ROWS, 2, 0.0, seed)?);
            Axes::around(area, &dots).dots(&mut figure, dots, 0.9, PALETTE[1]);
            figure.title(area, shape.name());
            for (line, (name, &(ours, theirs))) in MEASURES.into_iter().zip(&scores).enumerate() {
                cells.push(&[shape.name(), name], [format!("{ours:.4}"), theirs.to_string()]);
                largest_gap = largest_gap.max((ours - theirs).abs());
                let y = area.bottom() + 16.0 + 13.5 * line as f64;
                figure.text(area.left, y, Anchor::Start, name);
                figure.text(area.right(), y, Anchor::End, &texts[line]);
            }
            table.push(&[shape.name()], texts);
        }
        output.csv("gallery", &cells)?;
        output.figure("gallery", &figure)?;
        let about = format!(
            "Medians of {} draws of {ROWS} rows, with the poster's single draw in brackets. The \
             largest gap is {largest_gap:.3}.",
            self.reps
        );
        output.markdown("gallery", &["# Gallery".to_owned(), about, table.markdown()])
    }

    fn medians(&self, shape: &Pattern, seed: u64) -> Result<Vec<f64>> {
        let median = |name: &&str| {
            let seeds =
                (0..self.reps.into()).into_par_iter().map(|draw| seed_of(seed, shape.name(), draw));
            let scores: Vec<f64> = seeds
                .map(|seed| score(name, &shape.sample(ROWS, 2, 0.0, seed)?, seed))
                .collect::<Result<_>>()?;
            Ok(quantile(&scores, 0.5))
        };
        MEASURES.iter().map(median).collect()
    }
}
