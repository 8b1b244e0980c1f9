//! `depmeter measures`

use depmeter::{Measure, Takes};

use crate::cell::Cell;
use crate::common::Common;
use crate::output::{self};

pub(super) fn run(common: &Common) -> anyhow::Result<()> {
    let rows = Measure::all().into_iter().map(|measure| {
        let about = measure.about();
        let takes = match about.takes {
            Takes::Columns => "two columns",
            Takes::Groups => "two groups",
            Takes::Set => "a set",
            _ => "any",
        };
        [about.name, about.title, takes, about.range, about.cost, &measure.settings().join(",")]
            .map(Cell::text)
            .into()
    });
    Ok(output::print(
        common.format,
        &["measure", "description", "takes", "range", "cost", "settings"],
        rows,
    )?)
}
