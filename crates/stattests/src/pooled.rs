//! Two samples merged into one order.

use crate::error::{Error, require_all, require_count};

/// How often one value occurs in each sample.
#[derive(Clone, Copy)]
pub(crate) struct Group {
    pub(crate) first: usize,
    pub(crate) second: usize,
}

impl Group {
    pub(crate) fn size(self) -> usize {
        self.first + self.second
    }
}

/// One group for each distinct value, in increasing order.
pub(crate) fn pool(first: &[f64], second: &[f64]) -> Result<Vec<Group>, Error> {
    let (first, second) = (sorted(0, first)?, sorted(1, second)?);
    let (mut first, mut second) = (first.as_slice(), second.as_slice());
    let mut groups = Vec::new();
    while let Some(least) =
        first.first().into_iter().chain(second.first()).copied().reduce(f64::min)
    {
        let count = |values: &[f64]| values.iter().take_while(|&&value| value == least).count();
        let group = Group { first: count(first), second: count(second) };
        (first, second) = (&first[group.first..], &second[group.second..]);
        groups.push(group);
    }
    Ok(groups)
}

fn sorted(sample: usize, values: &[f64]) -> Result<Vec<f64>, Error> {
    require_count("values in each sample", 1, values.len())?;
    require_all(sample, values, |value| !value.is_nan())?;
    let mut values = values.to_vec();
    values.sort_unstable_by(f64::total_cmp);
    Ok(values)
}
