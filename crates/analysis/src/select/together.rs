//! Two columns that tell about the target only together.

use depmeter_measure::{Error, Rows, Series};
use depmeter_regress::vectors::{Vector, cross, product};
use rayon::prelude::*;

use super::screen::Screen;
use crate::confirm::{sampled, sampled_rows};
use crate::products::{Lead, LowFeatures, Shortlist, evidence};
use crate::progress::Counter;

/// Pairs times rows: a few seconds. Past it the screen takes a sample of the rows, down to the least.
const WORK: usize = 4_000_000_000;
const LEAST_ROWS: usize = 500;

/// The pairs that are kept for a closer look.
const SHORTLIST: usize = 10;

/// This many of a target's categories are looked at.
const TARGETS: usize = 3;

/// The likeliest pairs of some columns, each by its place among them.
pub(super) fn likeliest(
    screen: &Screen<'_>,
    columns: &[Series<'_>],
    structure: &Rows,
    counter: &Counter<'_>,
) -> Result<Vec<Lead<2>>, Error> {
    let (rows, pairs) = (screen.model.rows(), columns.len() * columns.len() / 2);
    let count = (WORK / pairs.max(1)).max(LEAST_ROWS);
    let columns = sampled(columns, count, structure);
    let (low, kept) = (
        LowFeatures::new(&columns),
        sampled_rows(rows, columns.first().map_or(rows, Series::rows), structure),
    );
    let on_kept = |target: &Vector| kept.iter().map(|&row| target[row as usize]).collect();
    let targets: Vec<Vector> = screen.level.iter().take(TARGETS).map(on_kept).collect();
    let scale = 1.0 / kept.len() as f64;

    let with_later = |first: usize| {
        counter.step()?;
        let weighted = low.of(first).iter().flat_map(|own| targets.iter().map(|y| product(own, y)));
        let (weighted, later) = (weighted.collect::<Vec<_>>(), low.from(first + 1));
        let sums = cross(&weighted, later).into_raw_vec_and_offset().0;
        let mut shortlist = Shortlist::new(SHORTLIST);
        for second in first + 1..low.width() {
            let places = low.places(second, first + 1);
            let of_pair = sums.chunks(later.len().max(1)).flat_map(|row| &row[places.clone()]);
            shortlist.offer(Lead { evidence: evidence(of_pair, scale), columns: [first, second] });
        }
        Ok::<_, Error>(shortlist)
    };
    let all = (0..low.width()).into_par_iter().map(with_later);
    Ok(all.try_reduce(|| Shortlist::new(SHORTLIST), |a, b| Ok(a.merged(b)))?.best())
}
