//! Which columns are read.

use depmeter_sample::{Series, names_an_identifier};

use crate::{Names, Reader, gaps};

/// The columns that some comma-separated lists name. A list with an unknown name names none.
pub(crate) fn named(names: &[String], lists: &[String]) -> Vec<usize> {
    let names: Names<'_> = names.iter().map(String::as_str).collect();
    lists.iter().flat_map(|list| names.positions(&[list]).unwrap_or_default()).collect()
}

impl Reader {
    /// Whether each column was asked for.
    pub(crate) fn wanted(&self, names: &[String]) -> Vec<bool> {
        let mut is_wanted = vec![self.only.is_empty(); names.len()];
        named(names, &self.excluded).into_iter().for_each(|index| is_wanted[index] = false);
        named(names, &self.only).into_iter().for_each(|index| is_wanted[index] = true);
        is_wanted
    }
}

/// Whether the head of a column shows that it may say something about the rows or the other columns:
/// that it is a clock, an identifier or a sort key, or has a code for gaps.
pub(crate) fn tells_of_others(head: &Series<'_>) -> bool {
    let values: Vec<f64> = (0..head.rows()).filter_map(|row| head.number(row)).collect();
    let steps = |is: fn(&f64, &f64) -> bool| {
        values.windows(2).filter(|pair| is(&pair[0], &pair[1])).count()
    };
    let (rises, falls) = (steps(f64::lt), steps(f64::gt));
    let is_name_of_each_row = head.labels().len() == values.len();
    let is_key = 10 * rises.min(falls) <= values.len() && (rises + falls > 0 || !values.is_empty());
    !is_name_of_each_row && (head.is_time() || names_an_identifier(head.name()) || is_key)
        || gaps::has_far_value(head)
}
