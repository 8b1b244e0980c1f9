//! The rows in the order of time, for questions about lags.

use depmeter_analysis::{FoundRows, Groups};
use depmeter_names::{ClockName, Timing};
use depmeter_sample::{Error, Frame, Series};
use depmeter_table::{self as table, Table};

use super::{Scope, Study};

/// A file is out of order if a date falls in more than this share of its changes. Quarters do in a fourth.
const FALLING_DATES: f64 = 1.0 / 3.0;

/// Numbers that may be durations must nearly always fall.
const FALLING_NUMBERS: f64 = 0.9;

impl Study<'_> {
    /// The columns in the order of time within each unit. Without a clock, that is the order of the file.
    pub(super) fn in_time_order(&self) -> Result<Frame<'_>, Error> {
        let (related, mut series) = (&self.related, self.frame()?.series().to_vec());
        if let Some(error) = &self.unread_date {
            return Err(error.clone());
        }
        let mut layout = related.layout.clone();
        if !related.is_panel {
            layout.groups.clear();
        } else if related.groups.last() == Some(&Groups::Copies) {
            layout.groups.pop();
        }
        let times = if layout.are_ordered() { layout.times() } else { related.order.as_deref() };
        if let Some(times) = times {
            let mut rows: Vec<u32> = (0..times.len() as u32).collect();
            rows.sort_by_key(|&row| {
                (layout.units().map(|units| units[row as usize]), times[row as usize])
            });
            if !rows.is_sorted() {
                series = series.iter().map(|series| series.permuted(&rows)).collect();
                layout = layout.gathered(&rows);
            }
        }
        layout.time.get_or_insert_default();
        Frame::new(series)?.structured(layout)
    }
}

/// Without a clock, a column that looks like one forbids taking the order of the file for time: a file that has its
/// newest row first would give each lead the wrong way round.
pub(super) fn unread_date(table: &Table<'_>, related: &FoundRows, scope: &Scope) -> Option<Error> {
    if !related.clock.is_empty() || scope.ordered {
        return None;
    }
    let spelling = scope.spelling;
    let cause = |column: &table::Column<'_>| match &column.series {
        Err(error) if error.may_hide_dates() => Some(spelling.explain(error.clone()).to_string()),
        Ok(series) if series.looks_like_dates_in_words() => Some(format!(
            "column `{}` seems to hold dates in a form that is not read, such as `{}`; write them as 2024-03-15",
            column.name,
            series.labels()[0]
        )),
        Ok(series) if runs_backwards(series) => Some(format!(
            "column `{}` may be the time, and the file is not in its order; if it is, pass {}",
            column.name,
            spelling.text_option("time", &column.name)
        )),
        _ => None,
    };
    let cause = table.columns.iter().find_map(cause)?;
    let ordered = spelling.switch("ordered");
    Some(Error::table(format!(
        "lags need the time of each row, but {cause}. If the rows stand oldest first, {ordered} takes their order"
    )))
}

fn runs_backwards(series: &Series<'_>) -> bool {
    let Some(name) = series.clock_name().filter(|&name| name != ClockName::Age) else {
        return false;
    };
    let (mut rises, mut falls) = (0_u32, 0_u32);
    for (earlier, later) in series.numbers().zip(series.numbers().skip(1)) {
        rises += u32::from(later > earlier);
        falls += u32::from(later < earlier);
    }
    let share = if name.is_sure() { FALLING_DATES } else { FALLING_NUMBERS };
    f64::from(falls) > share * f64::from(rises + falls)
}
