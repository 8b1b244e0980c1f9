//! Sides of several columns.

use depmeter_regress::vectors::{product, widen};
use depmeter_sample::{Column, Sample};
use itertools::Itertools;

use crate::{Prepared, RobustTest, RowDesign};

/// A wider side has too many products of two columns to test each.
const MAX_MULTIPLIED: usize = 8;

/// A column of a side, or the product of two.
struct Member<'t> {
    /// The places of its columns.
    factors: Vec<usize>,
    column: Column<'t>,
    prepared: Prepared,
}

fn members<'t>(side: &Sample<'t>, design: &RowDesign) -> Vec<Member<'t>> {
    let member = |factors: Vec<usize>, column: Column<'t>| Member {
        factors,
        prepared: Prepared::new(&column, design),
        column,
    };
    let mut members = Vec::new();
    for (place, column) in side.columns().enumerate() {
        members.push(member(vec![place], column.clone()));
    }
    let multiplied = if side.width() <= MAX_MULTIPLIED { side.width() } else { 0 };
    for (a, b) in (0..multiplied).tuple_combinations() {
        let [first, second] = [a, b].map(|place| members[place].prepared.levels.features.lane(0));
        let column = Column::floats("product", widen(&product(&first, &second)));
        members.extend(
            column.ok().filter(|own| !own.is_constant()).map(|own| member(vec![a, b], own)),
        );
    }
    members
}

/// The likeliest of the tests of x against y, or with no y of the columns of x against each other, allowing for
/// their number. Each column meets the other columns, and the products of two. Plain rows need no such test.
pub fn of_samples(x: &Sample<'_>, y: Option<&Sample<'_>>) -> Option<RobustTest> {
    let both = y.and_then(|y| x.join(y).ok());
    let rows = both.as_ref().unwrap_or(x).structure();
    if rows.are_plain() {
        return None;
    }
    let design = RowDesign::new(rows, x.rows());
    let (of_x, of_y) = (members(x, &design), y.map(|y| members(y, &design)));
    let mut tests = Vec::new();
    for (place, first) in of_x.iter().enumerate() {
        for second in of_y.as_deref().unwrap_or(&of_x[place + 1..]) {
            let overlap =
                y.is_none() && first.factors.iter().any(|own| second.factors.contains(own));
            if !overlap && first.factors.len().min(second.factors.len()) == 1 {
                let sides = [&first.prepared, &second.prepared];
                tests.push(design.test_columns([&first.column, &second.column], sides));
            }
        }
    }
    let best = tests.iter().min_by(|a, b| a.p_value.total_cmp(&b.p_value))?;
    Some(best.at((best.p_value * tests.len() as f64).min(1.0)))
}
