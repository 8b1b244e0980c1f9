//! The one shape of every result.

use depmeter_analysis::{Matrix, Standing};

use crate::{Detail, Remark, Shape, Verdict};

/// What a study found: named columns of one length, and remarks.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Findings {
    /// The columns of the result, in order.
    pub fields: Vec<Field>,
    /// What a reader should know beside them.
    pub remarks: Vec<Remark>,
    /// The name of each column of the table that was studied, and then of any that the study made of gaps.
    pub names: Vec<String>,
    /// How many rows there were to choose from, where only the first were asked for.
    pub total: u64,
    /// The scores as a square, where that was asked for beside the list.
    pub matrix: Option<Matrix>,
    /// For a list of pairs, the [bound](depmeter_analysis::Pair::bound) by which each row is ranked.
    pub bounds: Vec<f64>,
    /// For a list of pairs, the part of each row's note that says what its score hides.
    pub hidden: Vec<Option<String>>,
    /// For a graph, what became of each row's link.
    pub standings: Vec<Standing>,
    /// For a search, the places of each triple's two linked columns, and of the one that changes their link.
    pub roles: Vec<Option<[usize; 3]>>,
    /// For lags, the [profile](depmeter_analysis::Lead::profile) of each row.
    pub profiles: Vec<Vec<f64>>,
}

/// One column of a result.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Field {
    /// Its name, such as `p_value`.
    pub name: String,
    /// An entry for each row.
    pub entries: Entries,
}

/// The entries of a field.
#[derive(Clone, Debug, PartialEq)]
pub enum Entries {
    /// Columns of the table, each as its place in [`Findings::names`].
    Columns(Vec<usize>),
    /// Counts.
    Counts(Vec<usize>),
    /// Scores or probabilities. `None` is undefined.
    Numbers(Vec<Option<f64>>),
    /// Words.
    Text(Vec<String>),
    /// Sets of columns.
    Sets {
        /// The place of each member in [`Findings::names`].
        members: Vec<Vec<usize>>,
        /// Each set as one text, such as `a+b`.
        texts: Vec<String>,
    },
}

impl Findings {
    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.fields.first().map_or(0, |field| match &field.entries {
            Entries::Columns(entries) | Entries::Counts(entries) => entries.len(),
            Entries::Numbers(entries) => entries.len(),
            Entries::Text(texts) | Entries::Sets { texts, .. } => texts.len(),
        })
    }

    /// The entries of the field with this name.
    pub fn field(&self, name: &str) -> Option<&Entries> {
        self.fields.iter().find(|field| field.name == name).map(|field| &field.entries)
    }

    /// One entry, if it is a number or a count.
    pub fn number(&self, field: &str, row: usize) -> Option<f64> {
        match self.field(field)? {
            Entries::Numbers(numbers) => *numbers.get(row)?,
            Entries::Counts(counts) => Some(*counts.get(row)? as f64),
            _ => None,
        }
    }

    /// The places in the table of the columns that one entry names.
    pub fn columns(&self, field: &str, row: usize) -> &[usize] {
        match self.field(field) {
            Some(Entries::Columns(columns)) => columns.get(row..=row).unwrap_or_default(),
            Some(Entries::Sets { members, .. }) => members.get(row).map_or(&[], Vec::as_slice),
            _ => &[],
        }
    }

    /// One entry, if it is words or the name of a column.
    pub fn text(&self, field: &str, row: usize) -> Option<&str> {
        match self.field(field)? {
            Entries::Text(texts) | Entries::Sets { texts, .. } => Some(texts.get(row)?),
            Entries::Columns(columns) => Some(&self.names[*columns.get(row)?]),
            _ => None,
        }
    }

    /// That of a [`diff`](crate::diff).
    pub fn verdict(&self) -> Option<&Verdict> {
        if let Remark::Verdict(verdict) = self.remarks.last()? { Some(verdict) } else { None }
    }

    /// Some rows of several findings with the same fields, each as the place of its findings and its row there.
    pub(crate) fn picked(parts: &[Self], rows: &[[usize; 2]]) -> Self {
        let Self { names, remarks, total, .. } = parts[0].clone();
        let mut all = Self { names, remarks, total, ..Self::default() };
        for Field { name, entries } in &parts[0].fields {
            let each = || rows.iter().map(|&[part, row]| (&parts[part], row));
            match entries {
                Entries::Columns(_) => {
                    all.add_columns(name, each().map(|(part, row)| part.columns(name, row)[0]))
                }
                Entries::Counts(_) => all.add_counts(
                    name,
                    each().map(|(part, row)| part.number(name, row).unwrap_or(0.0) as usize),
                ),
                Entries::Numbers(_) => {
                    all.add_numbers(name, each().map(|(part, row)| part.number(name, row)))
                }
                Entries::Text(_) | Entries::Sets { .. } => all.add_text(
                    name,
                    each().map(|(part, row)| part.text(name, row).unwrap_or_default()),
                ),
            }
        }
        all
    }

    /// Adds to the note of one row.
    pub(crate) fn add_note(&mut self, row: usize, text: &str) {
        if let Some(Field { entries: Entries::Text(notes), .. }) =
            self.fields.iter_mut().find(|field| field.name == "note")
        {
            notes[row] = if notes[row].is_empty() {
                text.to_owned()
            } else {
                format!("{}; {text}", notes[row])
            };
        }
    }

    pub(crate) fn add_columns(&mut self, name: &str, columns: impl Iterator<Item = usize>) {
        self.add(name, Entries::Columns(columns.collect()));
    }

    pub(crate) fn add_counts(&mut self, name: &str, counts: impl Iterator<Item = usize>) {
        self.add(name, Entries::Counts(counts.collect()));
    }

    pub(crate) fn add_numbers(&mut self, name: &str, all: impl Iterator<Item: Into<Option<f64>>>) {
        self.add(name, Entries::Numbers(all.map(Into::into).collect()));
    }

    pub(crate) fn add_text(&mut self, name: &str, texts: impl Iterator<Item: Into<String>>) {
        self.add(name, Entries::Text(texts.map(Into::into).collect()));
    }

    pub(crate) fn add_sets(
        &mut self,
        name: &str,
        separator: &str,
        sets: impl Iterator<Item = Vec<usize>>,
    ) {
        let members: Vec<Vec<usize>> = sets.collect();
        let text = |set: &Vec<usize>| {
            Vec::from_iter(set.iter().map(|&place| self.names[place].as_str())).join(separator)
        };
        let texts = members.iter().map(text).collect();
        self.add(name, Entries::Sets { members, texts });
    }

    pub(crate) fn add_shapes(&mut self, shapes: impl Iterator<Item = Option<Shape>>) {
        self.add_text(
            "shape",
            shapes.map(|own| own.map(|own| own.to_string()).unwrap_or_default()),
        );
    }

    /// The fields `low, high, shape, x_predicts_y, y_predicts_x`.
    pub(crate) fn add_details(&mut self, details: impl Iterator<Item = Detail> + Clone) {
        let all = || details.clone();
        self.add_numbers("low", all().map(|detail| Some(detail.interval?.low)));
        self.add_numbers("high", all().map(|detail| Some(detail.interval?.high)));
        self.add_shapes(all().map(|detail| detail.shape));
        self.add_numbers("x_predicts_y", all().map(|detail| detail.x_predicts_y));
        self.add_numbers("y_predicts_x", all().map(|detail| detail.y_predicts_x));
    }

    fn add(&mut self, name: &str, entries: Entries) {
        self.fields.push(Field { name: name.to_owned(), entries });
    }
}
