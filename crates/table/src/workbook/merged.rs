//! Merged cells.

use std::collections::HashMap;
use std::io::{BufReader, Cursor};
use std::ops::Range;

use calamine::Dimensions;
use quick_xml::XmlVersion;
use quick_xml::events::{BytesStart, Event};

use super::{SparseRow, failed};
use crate::Error;

/// The most rows and columns that a sheet can have.
const MAX_ROWS: u32 = 1 << 20;
const MAX_COLUMNS: u32 = 1 << 14;

/// Ten in every row of the longest sheet.
const MAX_REGIONS: u64 = 10_000_000;

/// Merged cells, of which only the first has the value.
pub(super) struct Merged {
    /// By their first row, the last first.
    coming: Vec<Dimensions>,
    open: Vec<(Dimensions, String)>,
}

impl Merged {
    /// A wide merged cell is filled only so far.
    const MAX_WIDTH: u32 = 256;

    pub(super) fn new(mut regions: Vec<Dimensions>) -> Self {
        regions.sort_by_key(|region| std::cmp::Reverse(region.start));
        Self { coming: regions, open: Vec::new() }
    }

    pub(super) fn fill(&mut self, row: &mut SparseRow) {
        self.open.retain(|(region, _)| region.end.0 >= row.number);
        // A lone cell that spans the table is a title.
        let is_title = row.cells.len() == 1;
        while let Some(region) = self.coming.pop_if(|region| region.start.0 <= row.number) {
            let first = row.cells.iter().find(|cell| (row.number, cell.0) == region.start);
            self.open.extend(first.filter(|_| !is_title).map(|cell| (region, cell.1.clone())));
        }
        for (region, text) in &self.open {
            let columns = region.start.1..=region.end.1.min(region.start.1 + Self::MAX_WIDTH);
            row.cells.extend(columns.map(|column| (column, text.clone())));
        }
    }
}

/// The merged cells of each sheet of an OpenDocument file, which calamine does not report.
pub(super) fn in_ods(bytes: &[u8]) -> Result<HashMap<String, Vec<Dimensions>>, Error> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(failed)?;
    let content = archive.by_name("content.xml").map_err(failed)?;
    let mut xml = quick_xml::Reader::from_reader(BufReader::new(content));
    let (mut sheets, mut buffer) = (Vec::<Sheet>::new(), Vec::new());
    loop {
        buffer.clear();
        match xml.read_event_into(&mut buffer).map_err(failed)? {
            Event::Eof => break,
            Event::Start(tag) if tag.name().as_ref() == "table:table" => {
                let name = attribute(&tag, "table:name").unwrap_or_default();
                sheets.push(Sheet { name, ..Sheet::default() });
            }
            Event::Start(tag) | Event::Empty(tag) => {
                if let Some(sheet) = sheets.last_mut() {
                    sheet.take(&tag)?;
                }
            }
            _ => {}
        }
    }
    Ok(sheets.into_iter().map(|sheet| (sheet.name, sheet.regions)).collect())
}

/// A sheet as its tags go by. One tag may stand for several equal rows or cells.
#[derive(Default)]
struct Sheet {
    name: String,
    regions: Vec<Dimensions>,
    /// Those of the latest tag of each kind.
    rows: Range<u32>,
    columns: Range<u32>,
}

impl Sheet {
    fn take(&mut self, tag: &BytesStart<'_>) -> Result<(), Error> {
        let count = |name: &str| {
            let count = attribute(tag, name).and_then(|text| text.parse().ok());
            count.unwrap_or(1_u32).clamp(1, MAX_ROWS)
        };
        match tag.name().as_ref() {
            "table:table-row" => {
                let end = self.rows.end + count("table:number-rows-repeated");
                self.rows = self.rows.end..end.min(MAX_ROWS);
                self.columns = 0..0;
            }
            "table:table-cell" | "table:covered-table-cell" => {
                let end = self.columns.end + count("table:number-columns-repeated");
                self.columns = self.columns.end..end.min(MAX_COLUMNS);
                let height = count("table:number-rows-spanned");
                let width = count("table:number-columns-spanned");
                if (height > 1 || width > 1) && attribute(tag, "office:value-type").is_some() {
                    self.add_regions(height, width)?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn add_regions(&mut self, height: u32, width: u32) -> Result<(), Error> {
        let more = self.rows.len() as u64 * self.columns.len() as u64;
        Error::check_limit("merged cells", MAX_REGIONS, self.regions.len() as u64 + more)?;
        for row in self.rows.clone() {
            for column in self.columns.clone() {
                let end = (row + height - 1, column + width - 1);
                self.regions.push(Dimensions::new((row, column), end));
            }
        }
        Ok(())
    }
}

fn attribute(tag: &BytesStart<'_>, name: &str) -> Option<String> {
    let attribute = tag.try_get_attribute(name).ok()??;
    Some(attribute.normalized_value(XmlVersion::Implicit1_0).ok()?.into_owned())
}
