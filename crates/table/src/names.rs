//! Looking columns up as people name them.

use depmeter_sample::Error;

/// A longer list in a message is cut short.
const ITEMS_SHOWN: usize = 12;

/// The names of a table's columns. Case, spaces and underscores need not match, as long as only one
/// column is meant.
///
/// ```
/// let names: depmeter_table::Names = ["body_mass", "x,y", "z"].into_iter().collect();
/// assert_eq!(names.position("Body Mass")?, 0);
/// assert_eq!(names.positions(&["z,x,y"])?, [2, 1]);
/// # Ok::<(), depmeter_sample::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Names<'n>(Vec<&'n str>);

impl<'n> FromIterator<&'n str> for Names<'n> {
    fn from_iter<I: IntoIterator<Item = &'n str>>(names: I) -> Self {
        Self(names.into_iter().collect())
    }
}

impl Names<'_> {
    /// The position of one column.
    ///
    /// # Errors
    ///
    /// If the name is unknown, or is a list of several.
    pub fn position(&self, name: &str) -> Result<usize, Error> {
        match self.positions(&[name])?[..] {
            [index] => Ok(index),
            _ => Err(Error::table(format!("`{name}` names several columns; name one"))),
        }
    }

    /// The positions of the columns in comma-separated lists. A name may itself hold a comma.
    ///
    /// # Errors
    ///
    /// If a name is unknown, or is given twice.
    pub fn positions(&self, lists: &[impl AsRef<str>]) -> Result<Vec<usize>, Error> {
        let most_parts = self.0.iter().map(|name| name.split(',').count()).max().unwrap_or(1);
        let mut found = Vec::new();
        for list in lists {
            let parts: Vec<&str> = list.as_ref().split(',').collect();
            let mut rest = parts.as_slice();
            while !rest.is_empty() {
                let mut lengths = (1..=rest.len().min(most_parts)).rev();
                let (length, index) = lengths
                    .find_map(|length| Some((length, self.find(&rest[..length].join(","))?)))
                    .ok_or_else(|| self.unknown(rest[0]))?;
                if found.contains(&index) {
                    let name = self.0[index];
                    return Err(Error::table(format!(
                        "column `{name}` is named twice; name it once"
                    )));
                }
                found.push(index);
                rest = &rest[length..];
            }
        }
        Ok(found)
    }

    fn find(&self, wanted: &str) -> Option<usize> {
        if let Some(exact) = self.0.iter().position(|name| *name == wanted.trim()) {
            return Some(exact);
        }
        let loose =
            |name: &str| name.to_lowercase().replace(|c: char| c.is_whitespace() || c == '_', "");
        let wanted = loose(wanted);
        let mut alike = (0..self.0.len()).filter(|&index| loose(self.0[index]) == wanted);
        alike.next().filter(|_| alike.next().is_none())
    }

    fn unknown(&self, name: &str) -> Error {
        let wanted = name.trim().to_lowercase();
        let mut alike = self.0.clone();
        alike.retain(|name| name.to_lowercase().contains(&wanted));
        let choices = listed(if alike.is_empty() { &self.0 } else { &alike });
        Error::table(format!("there is no column `{name}`; choose from {choices}"))
    }
}

/// Some items as a message shows them, such as `a, b and 30 more`.
pub fn listed(items: &[impl AsRef<str>]) -> String {
    listed_up_to(items, ITEMS_SHOWN)
}

/// The same with at most this many of them by name.
pub fn listed_up_to(items: &[impl AsRef<str>], most: usize) -> String {
    let shown = items.iter().take(most).map(AsRef::as_ref).collect::<Vec<_>>().join(", ");
    match items.len().saturating_sub(most) {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}
