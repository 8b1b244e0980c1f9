//! From rows of cells to a table, for delimited text and workbooks alike.

use depmeter_sample::sampler::Unit;
use rayon::prelude::*;

use crate::layout::lines::Lines;
use crate::layout::record::Record;
use crate::layout::totals;
use crate::layout::{Layout, Role, skipped};
use crate::limits::{HEAD_ROWS, check_size};
use crate::text::split::Row;
use crate::typing::cells::{Cells, Quick};
use crate::typing::{Draft, Typing};
use crate::{Column, Decimal, Error, Reader, Table};

/// What is read of each row, and how.
pub(crate) struct Plan<'p> {
    reader: &'p Reader,
    pub(crate) layout: Layout,
    columns: Vec<Planned>,
    /// The decimal mark of the head's columns that show one, if they agree.
    usual: Option<Decimal>,
    /// What a sample keeps whole.
    pub(crate) unit: Unit,
}

struct Planned {
    index: usize,
    quick: Quick,
}

/// Each column of the head as far as it shows, and the usual decimal mark.
pub(crate) fn type_head(
    reader: &Reader,
    layout: &Layout,
    rows: &[Record],
) -> (Vec<Draft>, Option<Decimal>) {
    let of_column = |&index: &usize| {
        let mut cells = Cells::new(Quick::Nothing);
        rows.iter().for_each(|row| cells.push(row.cell(index)));
        cells
    };
    let cells: Vec<Cells> = layout.columns.par_iter().map(of_column).collect();
    let typing = Typing::of_text(reader, layout, &cells, None);
    let draft = |(cells, &index): (Cells, &usize)| typing.draft(&layout.names[index], cells);
    (cells.into_par_iter().zip(&layout.columns).map(draft).collect(), typing.usual)
}

impl<'p> Plan<'p> {
    /// A small table is read whole, so that nothing in it can depend on the columns asked for.
    pub(crate) fn new(reader: &'p Reader, layout: Layout, head: &[Record], is_small: bool) -> Self {
        let (drafts, usual) = type_head(reader, &layout, head);
        let is_wanted = reader.wanted(&layout.names);
        let (mut columns, mut heads) = (Vec::new(), vec![None; layout.names.len()]);
        for (draft, &index) in drafts.into_iter().zip(&layout.columns) {
            columns.push(Planned { index, quick: draft.quick });
            heads[index] = draft.series.ok();
        }
        if !is_small && is_wanted.contains(&false) {
            let tells = crate::wanted::tell_of_others(&heads);
            columns.retain(|column| is_wanted[column.index] || tells[column.index]);
        }
        let unit = reader
            .sampling
            .as_ref()
            .map_or(Unit::Row, |sampling| sampling.unit(&layout.names, &heads));
        Self { reader, layout, columns, usual, unit }
    }

    /// The cells of a row that are read, each ended by a character that text cannot hold.
    pub(crate) fn joined(&self, row: &Row<'_, '_>) -> Box<str> {
        let mut joined = String::new();
        self.columns.iter().for_each(|column| joined.extend([&row.cell(column.index), "\0"]));
        joined.into()
    }

    pub(crate) fn columns_read(&self) -> usize {
        self.columns.len()
    }
}

/// Some consecutive rows.
pub(crate) struct Batch {
    columns: Vec<Cells>,
    lines: Lines,
    comments: usize,
    /// The rows of data that end before the last column.
    short_rows: usize,
    /// The notes that no row of data has followed yet. Those of the right width are the last rows.
    whole_notes: usize,
    misfit_notes: Vec<Error>,
    has_data: bool,
    error: Option<Error>,
}

impl Batch {
    pub(crate) fn new(plan: &Plan<'_>) -> Self {
        Self {
            columns: plan.columns.iter().map(|column| Cells::new(column.quick)).collect(),
            lines: Lines::default(),
            comments: 0,
            short_rows: 0,
            whole_notes: 0,
            misfit_notes: Vec::new(),
            has_data: false,
            error: None,
        }
    }

    #[inline]
    pub(crate) fn push(&mut self, plan: &Plan<'_>, row: &Row<'_, '_>) {
        let role = plan.layout.role(row);
        match role {
            Role::Blank => return,
            Role::Comment => return self.comments += 1,
            Role::Data => self.end_notes(),
            Role::Note => {}
        }
        match plan.layout.check_width(row) {
            Err(error) if role == Role::Note => self.misfit_notes.push(error),
            Err(error) => drop(self.error.get_or_insert(error)),
            Ok(()) => {
                self.whole_notes += usize::from(role == Role::Note);
                self.short_rows +=
                    usize::from(role == Role::Data && row.cells.len() < plan.layout.columns.len());
                self.lines.push(row.line);
                for (cells, column) in self.columns.iter_mut().zip(&plan.columns) {
                    cells.push(&row.cell(column.index));
                }
            }
        }
    }

    /// Takes a row of data as [`Plan::joined`] gives it.
    pub(crate) fn push_joined(&mut self, line: u64, joined: &str) {
        self.end_notes();
        self.lines.push(line);
        self.columns.iter_mut().zip(joined.split('\0')).for_each(|(cells, text)| cells.push(text));
    }

    /// A row of data follows, so the notes before it were data too.
    #[inline]
    fn end_notes(&mut self) {
        (self.has_data, self.whole_notes) = (true, 0);
        if !self.misfit_notes.is_empty() {
            self.error = self.error.take().or(self.misfit_notes.drain(..).next());
        }
    }
}

/// All rows so far.
pub(crate) struct Grid<'g> {
    plan: &'g Plan<'g>,
    all: Batch,
}

impl<'g> Grid<'g> {
    pub(crate) fn new(plan: &'g Plan<'g>) -> Self {
        Self { plan, all: Batch::new(plan) }
    }

    pub(crate) fn append(&mut self, batch: Batch) -> Result<(), Error> {
        let all = &mut self.all;
        if batch.has_data {
            all.end_notes();
        }
        if let Some(error) = all.error.take().or(batch.error) {
            return Err(error);
        }
        all.comments += batch.comments;
        all.short_rows += batch.short_rows;
        all.whole_notes += batch.whole_notes;
        all.misfit_notes.extend(batch.misfit_notes);
        all.lines.append(&batch.lines);
        for (all, cells) in all.columns.iter_mut().zip(batch.columns) {
            all.append(cells);
        }
        // These rows are too many for a footer.
        if all.misfit_notes.len() > HEAD_ROWS {
            return Err(all.misfit_notes.swap_remove(0));
        }
        check_size(all.lines.rows, all.columns.len())
    }

    /// Makes room for all rows if those so far are this share of them, unless they would be refused.
    pub(crate) fn reserve(&mut self, share: f64) {
        /// Later rows may be shorter.
        const ROOM: f64 = 1.05;
        let rows = (self.all.lines.rows as f64 * ROOM / share) as usize;
        if check_size(rows, self.all.columns.len()).is_ok() {
            self.all.columns.iter_mut().for_each(|cells| cells.reserve(rows));
        }
    }

    /// About the bytes that are held.
    pub(crate) fn memory(&self) -> usize {
        self.all.columns.iter().map(Cells::memory).sum::<usize>() + self.all.lines.memory()
    }

    pub(crate) fn into_table(self, form: String) -> Result<Table<'static>, Error> {
        let Plan { reader, layout, columns: planned, usual, .. } = self.plan;
        let Batch { mut columns, lines, comments, short_rows, whole_notes, misfit_notes, .. } =
            self.all;
        let rows = lines.rows - whole_notes;
        if rows == 0 {
            return Err(misfit_notes.into_iter().next().unwrap_or(Error::Empty));
        }
        columns.iter_mut().for_each(|cells| cells.truncate(rows));
        let is_blank: Vec<bool> = columns.iter().map(Cells::is_blank).collect();
        let typing = Typing::of_text(reader, layout, &columns, *usual);
        let draft =
            |(cells, column): (Cells, &Planned)| typing.draft(&layout.names[column.index], cells);
        let drafts: Vec<Draft> = columns.into_par_iter().zip(planned).map(draft).collect();

        let totals = if reader.keeps_totals { Vec::new() } else { totals::find(&drafts, rows) };
        let mut remarks = [&[form][..], &layout.remarks].concat();
        remarks.extend(skipped(comments, "comment"));
        remarks.extend(skipped(whole_notes + misfit_notes.len(), "footer"));
        remarks.extend(
            (short_rows > 0).then(|| format!("gaps where {short_rows} of the rows end early")),
        );
        remarks.extend(totals::describe(&totals, &lines));
        remarks.extend(
            (reader.decimal.or(typing.usual) == Some(Decimal::Comma))
                .then(|| "decimal commas".to_owned()),
        );

        let dropped: Vec<usize> = totals.iter().map(|total| total.row).collect();
        let mut read = drafts.into_iter().zip(is_blank).zip(planned).peekable();
        let mut columns = Vec::new();
        for &index in &layout.columns {
            match read.next_if(|(_, column)| column.index == index) {
                // A separator at the end of each line makes no column.
                Some(((_, true), _)) if !layout.is_named[index] => {}
                Some(((draft, _), _)) => {
                    columns.push(layout.marked(index, draft.finish(&dropped, &lines)))
                }
                None => columns.push(Column::unread(&layout.names[index])),
            }
        }
        Ok(Table {
            columns,
            rows: rows - dropped.len(),
            form: remarks.join(", "),
            guessed_encoding: None,
        })
    }
}
