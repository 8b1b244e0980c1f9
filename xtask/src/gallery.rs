//! `cargo xtask gallery`

use anyhow::Result;
use depmeter_patterns::{GALLERY, Pattern};
use depmeter_report::{Figure, PALETTE, Panel};
use kuva::render::annotations::TextAnnotation;
use rayon::prelude::*;

use crate::chart;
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
        let mut panels = Vec::new();
        let mut largest_gap = 0.0_f64;
        for (shape, poster) in
            progress("gallery", GALLERY.len()).wrap_iter(GALLERY.iter().zip(POSTER))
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
            let dots = chart::points(&shape.sample(ROWS, 2, 0.0, seed)?);
            let dots =
                chart::dots(chart::fitted(&dots, [0.05, 0.95], [0.5, 0.98]), PALETTE[1], 0.9);
            let mut panel = Panel::new(vec![dots]).with(|mut layout| {
                (layout.suppress_x_ticks, layout.suppress_y_ticks) = (true, true);
                let layout = layout.with_x_axis_min(0.0).with_x_axis_max(1.0);
                let layout = layout.with_y_axis_min(0.0).with_y_axis_max(1.0);
                layout.with_title(shape.name()).with_show_grid(false).with_force_margins(8.0, 8.0)
            });
            for (line, (name, &(ours, theirs))) in MEASURES.into_iter().zip(&scores).enumerate() {
                cells.push(&[shape.name(), name], [format!("{ours:.4}"), theirs.to_string()]);
                largest_gap = largest_gap.max((ours - theirs).abs());
                let text = format!("{name} {}", texts[line]);
                let place = TextAnnotation::new(text, 0.5, 0.41 - 0.062 * line as f64);
                panel.layout.annotations.push(place.with_font_size(11));
            }
            panels.push(panel);
            table.push(&[shape.name()], texts);
        }
        output.csv("gallery", &cells)?;
        output.figure("gallery", &Figure::grid(panels, 7, [190.0, 320.0]))?;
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
