//! Two tables as one, and the columns that cannot be put below each other.

use std::collections::{HashMap, HashSet};

use depmeter_names::{Named, UnitName, Unusable, names_an_identifier};
use depmeter_sample::{Error, Series};
use depmeter_table::{self as table, Table};

use super::Change;
use super::join::{kind, stacked};
use crate::study::columns;
use crate::{Remark, Scope, SetAside};

/// Up to this many names are kinds of rows, whatever their column is called.
const FEW_NAMES: usize = 20;

/// What a column of the stacked table holds of the one with this place among the names.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Values(usize),
    Gaps(usize),
}

impl Role {
    pub(super) fn place(self) -> usize {
        let (Self::Values(place) | Self::Gaps(place)) = self;
        place
    }
}

pub(super) struct Stack {
    /// The old rows and then the new. It has a column for each name, and then one for the gaps of each that has any.
    pub(super) table: Table<'static>,
    pub(super) roles: Vec<Role>,
    /// Its columns are those that are to be tested.
    pub(super) scope: Scope,
    /// The columns that are absent or retyped.
    pub(super) changes: Vec<Change>,
    pub(super) remarks: Vec<Remark>,
}

/// Those of the old table, and then the new ones.
pub(super) fn names<'t>(old: &'t Table<'_>, new: &'t Table<'_>) -> Vec<&'t str> {
    let mut names = Vec::from_iter(old.columns.iter().map(|column| column.name.as_str()));
    let known: HashSet<&str> = names.iter().copied().collect();
    let others = new.columns.iter().map(|column| column.name.as_str());
    names.extend(others.filter(|name| !known.contains(name)));
    names
}

fn by_name<'t>(table: &'t Table<'t>) -> Result<HashMap<&'t str, &'t table::Column<'t>>, Error> {
    let mut all = HashMap::new();
    for column in &table.columns {
        if all.insert(column.name.as_str(), column).is_some() {
            return Err(Error::table(format!(
                "two columns are named `{}`, and tables are matched by name; rename one",
                column.name
            )));
        }
    }
    Ok(all)
}

/// What two tables have under one name.
enum Match<'m> {
    Both([&'m Series<'m>; 2]),
    /// The kind of the change, and its note.
    Changed {
        kind: &'static str,
        note: String,
    },
    Unreadable(&'m table::Error),
    /// It only names the rows.
    Ignored,
}

impl<'m> Match<'m> {
    fn new(columns: [Option<&'m table::Column<'m>>; 2]) -> Self {
        let [Some(old), Some(new)] = columns else {
            let only = columns.into_iter().flatten().flat_map(|column| &column.series).next();
            if only.is_some_and(Series::is_index) {
                return Self::Ignored;
            }
            let table = if columns[0].is_some() { "old" } else { "new" };
            return Self::Changed { kind: "absent", note: format!("only in the {table} table") };
        };
        let read = |column: &'m table::Column<'m>| {
            column.series.as_ref().or_else(|error| column.as_categories.as_ref().ok_or(error))
        };
        let note = match [old, new].map(read) {
            [Ok(old), Ok(new)] if kind(old) == kind(new) || old.count().min(new.count()) == 0 => {
                return Self::Both([old, new]);
            }
            // The reader takes ids as categories only where one repeats.
            [Ok(old), Ok(new)]
                if [old, new].map(Series::unusable) == [Some(Unusable::Identifier); 2] =>
            {
                return Self::Ignored;
            }
            [Err(_), Err(error)] => return Self::Unreadable(error),
            [Ok(old), Ok(new)] => format!("{}, was {}", kind(new), kind(old)),
            [Ok(old), Err(error)] => format!("was {}, but now {error}", kind(old)),
            [Err(error), Ok(new)] => format!("{}, but in the old table {error}", kind(new)),
        };
        Self::Changed { kind: "retyped", note }
    }
}

impl Stack {
    pub(super) fn new(old: &Table<'_>, new: &Table<'_>, scope: &Scope) -> Result<Self, Error> {
        let names = names(old, new);
        let weights = scope.counts.or(scope.weights).and_then(|place| names.get(place).copied());
        let [old, new] = &[old, new].map(|table| with_all_numbers(table, weights));
        let tables = [by_name(old)?, by_name(new)?];
        let mut stack = Self {
            table: Table { rows: old.rows + new.rows, ..Table::new(Vec::new(), "two tables") },
            roles: Vec::from_iter((0..names.len()).map(Role::Values)),
            scope: Scope { columns: Vec::new(), ..scope.clone() },
            changes: Vec::new(),
            remarks: Vec::new(),
        };
        let of_rows = [scope.time, scope.counts, scope.weights];
        let of_rows: HashSet<&usize> = scope.locating().chain(of_rows.iter().flatten()).collect();
        let (mut gaps, mut aside) = (Vec::new(), Vec::new());
        for (place, &name) in names.iter().enumerate() {
            let is_wanted = match &scope.columns[..] {
                [] => !scope.exclude.contains(&place) && !of_rows.contains(&place),
                named => named.contains(&place),
            };
            let mut column =
                table::Column::failed(name, table::Error::Unread { column: name.to_owned() });
            match Match::new(tables.each_ref().map(|table| table.get(name).copied())) {
                Match::Both(parts) => {
                    let series = stacked(parts)?;
                    if let Some(own) = series.gaps().filter(|_| is_wanted) {
                        gaps.push(own);
                        stack.roles.push(Role::Gaps(place));
                    }
                    let is_named = scope.columns.contains(&place) || of_rows.contains(&place);
                    let names_rows = !is_named && names_rows(parts);
                    let is_identifier = names_rows || !is_named && names_units(&series);
                    let varies = series.distinct() > 1 && parts.iter().all(|part| part.count() > 0);
                    if is_wanted && is_identifier {
                        aside.push(SetAside {
                            column: name.to_owned(),
                            reason: Unusable::Identifier,
                        });
                    } else if is_wanted && varies {
                        stack.scope.columns.push(place);
                    }
                    // Rows that have one name in both tables would seem to be a unit.
                    if !names_rows {
                        column = series.into();
                    }
                }
                _ if of_rows.contains(&place) => {
                    return Err(Error::table(format!(
                        "column `{name}` describes the rows, so both tables must have it, and of one kind"
                    )));
                }
                Match::Changed { kind, note } if is_wanted => {
                    stack.changes.push(Change {
                        x: place,
                        y: None,
                        kind,
                        size: 1.0,
                        p_value: 0.0,
                        note,
                        links: [None; 2],
                    });
                }
                Match::Unreadable(error) if is_wanted => {
                    stack.remarks.push(Remark::Unreadable(error.clone()));
                }
                _ => {}
            }
            stack.table.columns.push(column);
        }
        for own in gaps {
            stack.scope.columns.push(stack.table.columns.len());
            let name = format!("{} (missing)", own.name());
            let flags = Series::floats(&name, own.to_floats())?;
            stack.table.columns.push(flags.into());
        }
        stack.remarks.extend((!aside.is_empty()).then_some(Remark::SetAside(aside)));
        for table in [old, new] {
            for guess in columns::guesses(table, &Vec::from_iter(0..table.columns.len())) {
                stack.remarks.extend((!stack.remarks.contains(&guess)).then_some(guess));
            }
        }
        Ok(stack)
    }
}

/// New rows have new names. But names that have become a constant are a change.
fn names_rows(parts: [&Series<'_>; 2]) -> bool {
    let reasons = parts.map(Series::unusable);
    reasons.contains(&Some(Unusable::Identifier)) && !reasons.contains(&Some(Unusable::Constant))
}

/// New customers have new names too, though each may have several rows.
fn names_units(series: &Series<'_>) -> bool {
    let is_individual = |name: UnitName| name.is_individual() && !name.may_be_amount();
    (names_an_identifier(series.name()) || UnitName::of(series.name()).is_some_and(is_individual))
        && series.could_label()
        && series.distinct() > FEW_NAMES
}

/// The table, in which a column of counts or weights has no codes for gaps.
fn with_all_numbers<'t>(table: &Table<'t>, weights: Option<&str>) -> Table<'t> {
    let mut table = table.clone();
    for column in &mut table.columns {
        if Some(column.name.as_str()) == weights {
            column.keep_all_numbers();
        }
    }
    table
}
