//! Archives, folders and workbooks: which of their bytes are the table.

use std::io::{Cursor, Write};

use depmeter_table::{Error, Reader, Table, Values};

const CSV: &str = "x,y\n1,5\n2,6\n";
const JSON_LINES: &str = "{\"x\": 1, \"y\": 5}\n{\"x\": 2, \"y\": 6}\n";
const CODE_BOOK: &str = "name,meaning\nx,length\ny,width\n";
const DESCRIPTION: &str = "{\"title\": \"Lengths\", \"rows\": 2}";

fn read(bytes: &[u8]) -> Result<Table<'static>, Error> {
    Reader::default().read(bytes)
}

fn zipped(members: &[(&str, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in members {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(content.as_ref()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn read_folder(reader: Reader, files: &[(&str, &str)]) -> Result<Table<'static>, Error> {
    let folder = tempfile::tempdir().unwrap();
    for (name, content) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }
    reader.open(folder.path())
}

fn floats(table: &Table<'_>, column: usize) -> Vec<f64> {
    table.columns[column].series.as_ref().unwrap().to_floats()
}

fn labels<'t>(table: &'t Table<'_>, column: usize) -> Vec<Option<&'t str>> {
    let series = table.columns[column].series.as_ref().unwrap();
    (0..series.rows()).map(|row| series.label(row)).collect()
}

#[test]
fn an_archive_gives_its_only_table_or_asks() {
    for members in [
        &[("./t.csv", CSV)][..],
        &[("t.csv", CSV), ("t.metadata.json", DESCRIPTION), ("./.hidden.csv", CODE_BOOK)],
        &[("t.json", JSON_LINES), ("README.txt", "About")],
    ] {
        assert_eq!(floats(&read(&zipped(members)).unwrap(), 1), [5.0, 6.0], "{members:?}");
    }
    for name in ["t.jsonl", "t.json", "t.feather"] {
        let both = zipped(&[(&format!("./{name}"), JSON_LINES), ("book.csv", CODE_BOOK)]);
        assert!(matches!(read(&both), Err(Error::WhichTable { .. })), "{name}");
        let named = Reader::default().sheet(Some(name.to_owned())).read(&both[..]);
        assert_eq!(floats(&named.unwrap(), 1), [5.0, 6.0]);
    }
}

#[test]
fn a_code_book_does_not_stand_in_for_a_larger_file() {
    let (long, short) = (CSV.repeat(50), "About");
    for name in ["data.txt", "data.dta", "data.xml", "export"] {
        let files = [(name, long.as_str()), ("book.csv", CODE_BOOK)];
        assert!(matches!(read(&zipped(&files)), Err(Error::WhichTable { .. })), "{name}");
        let refusal = read_folder(Reader::default(), &files).unwrap_err().to_string();
        assert!(refusal.contains(name), "{refusal}");
        let named = Reader::default().sheet(Some("book.csv".to_owned()));
        assert!(named.read(&zipped(&files)[..]).is_ok());
    }
    for other in [("docs/LICENSE.txt", &long[..]), ("Manual.PDF", &long), ("notes.txt", short)] {
        let files = [("t.csv", CSV), other];
        for table in [read(&zipped(&files)), read_folder(Reader::default(), &files)] {
            assert_eq!(floats(&table.unwrap(), 1), [5.0, 6.0], "{}", other.0);
        }
    }
}

#[test]
fn a_long_code_book_does_not_stand_in_for_a_short_table() {
    let book = format!("variable,meaning\n{}", "age,Years since the day of birth\n".repeat(40));
    for table in [
        ("data.txt", "age\tmass\n31\t70.5\n45\t\n"),
        ("data.dat", "  31  70.5 a\n  45 101.0 b\n   7  20.2 a\n"),
        ("data.dta", "<stata_dta><header>"),
    ] {
        let files = [table, ("book.csv", &book)];
        assert!(matches!(read(&zipped(&files)), Err(Error::WhichTable { .. })), "{}", table.0);
        let refusal = read_folder(Reader::default(), &files).unwrap_err().to_string();
        assert!(refusal.contains(table.0), "{refusal}");
    }
    for other in [
        ("book.dta", "<stata_dta><header>"),
        ("notes.txt", "Version 2\nCollected in 2021, by post.\nAsk before you share it.\n"),
        ("sums.txt", "9f86d0 a.csv\n60303a b.csv\nfd61a0 c.csv\n"),
    ] {
        let files = [("book.csv", book.as_str()), other];
        for table in [read(&zipped(&files)), read_folder(Reader::default(), &files)] {
            assert_eq!(table.map(|table| table.rows), Ok(40), "{}", other.0);
        }
    }
}

#[test]
fn zstd_may_begin_with_a_skippable_frame() {
    let frame = zstd::encode_all(CSV.as_bytes(), 1).unwrap();
    let length = (frame.len() as u32).to_le_bytes();
    let bytes = [&b"\x50\x2a\x4d\x18\x04\0\0\0"[..], &length, &frame].concat();
    assert_eq!(floats(&read(&bytes).unwrap(), 1), [5.0, 6.0]);
}

#[test]
fn json_files_are_parts_unless_they_describe_a_table() {
    let rows =
        |files: &[(&str, &str)]| read_folder(Reader::default(), files).map(|table| table.rows);
    assert_eq!(rows(&[("part-0.json", JSON_LINES), ("part-1.json", "{\"x\": 3}")]), Ok(3));
    assert_eq!(rows(&[("part-0.csv", CSV), ("about.json", DESCRIPTION)]), Ok(2));
    assert!(rows(&[("part-0.json", JSON_LINES), ("book.csv", CODE_BOOK)]).is_err());
    assert!(rows(&[("part-0.json", JSON_LINES), ("about.json", DESCRIPTION)]).is_err());
}

#[test]
fn a_folder_of_nulls_has_gaps() {
    let files = [("g=NULL/0.csv", CSV), ("g=a/0.csv", CSV)];
    let json = files.map(|(name, _)| (name, JSON_LINES));
    for files in [files, json] {
        let table = read_folder(Reader::default(), &files).unwrap();
        assert_eq!(labels(&table, 2), [Some("a"), Some("a"), None, None]);
        let kept = read_folder(Reader::default().keep("NULL"), &files).unwrap();
        assert_eq!(labels(&kept, 2)[2], Some("NULL"));
    }
}

#[test]
fn json_lines_may_be_written_as_python_writes_them() {
    let text = r#"{"x": NaN, "say": "a \" NaN", "card": 89014103211118510720}
        {"x": -Infinity, "say": "Infinity\\", "card": 89014103211118510721}
        {"x": 1.5e+2, "say": "b", "card": 89014103211118510722}"#;
    let table = read(text.as_bytes()).unwrap();
    assert_eq!(format!("{:?}", floats(&table, 0)), "[NaN, -inf, 150.0]");
    assert_eq!(labels(&table, 1), ["a \" NaN", "Infinity\\", "b"].map(Some));
    assert_eq!(table.columns[2].series.as_ref().unwrap().whole(1), Some(89014103211118510721));
}

#[test]
fn merged_cells_of_an_open_document_are_filled() {
    let cell = |text: &str, more: &str| {
        format!(
            r#"<table:table-cell {more} office:value-type="string" office:string-value="{text}"/>"#
        )
    };
    let covered = "<table:covered-table-cell/>";
    let rows = [
        (2, r#"<table:table-cell table:number-columns-repeated="1000"/>"#.to_owned()),
        (1, cell("depth", "") + &cell("site", "") + &cell("town", "")),
        (1, cell("1", "") + &cell("north", r#"table:number-rows-spanned="3""#) + &cell("Oslo", "")),
        (2, cell("2", "") + covered + &cell("Bodø", "")),
        (1, cell("3", "") + &cell("Rome", r#"table:number-columns-spanned="2""#) + covered),
    ];
    let mut content = r#"<office:document-content><table:table table:name="R&amp;D">"#.to_owned();
    for (count, cells) in rows {
        content += &format!(
            r#"<table:table-row table:number-rows-repeated="{count}">{cells}</table:table-row>"#
        );
    }
    content += "</table:table></office:document-content>";
    let table = read(&zipped(&[
        ("mimetype", "application/vnd.oasis.opendocument.spreadsheet"),
        ("META-INF/manifest.xml", "<manifest:manifest/>"),
        ("content.xml", &content),
    ]))
    .unwrap();
    assert_eq!(labels(&table, 1), ["north", "north", "north", "Rome"].map(Some));
    assert_eq!(labels(&table, 2), ["Oslo", "Bodø", "Bodø", "Rome"].map(Some));
}

/// A record of a binary workbook, as [MS-XLSB] 2.1.4 lays it out: some numbers, and then some texts.
fn record(kind: u16, numbers: &[u32], texts: &[&str]) -> Vec<u8> {
    let mut data = Vec::from_iter(numbers.iter().flat_map(|number| number.to_le_bytes()));
    for text in texts {
        data.extend((text.len() as u32).to_le_bytes());
        data.extend(text.encode_utf16().flat_map(u16::to_le_bytes));
    }
    let kind =
        if kind < 128 { vec![kind as u8] } else { vec![kind as u8 | 128, (kind >> 7) as u8] };
    [kind, vec![data.len() as u8], data].concat()
}

#[test]
fn merged_cells_of_a_binary_workbook_are_filled() {
    let mark = |kind: u16| record(kind, &[], &[]);
    let book = [record(156, &[0, 1], &["r1", "Sheet"]), mark(144), mark(132)].concat();
    let mut sheet = [mark(129), record(148, &[0, 3, 0, 1], &[]), mark(145)].concat();
    for (row, cells) in (0..).zip([["site", "depth"], ["north", "1"], ["", "2"], ["south", "4"]]) {
        sheet.extend(record(0, &[row, 0, 0, 0], &[]));
        for (column, text) in (0..).zip(cells).filter(|(_, text)| !text.is_empty()) {
            sheet.extend(record(6, &[column, 0], &[text]));
        }
    }
    sheet.extend([mark(146), record(176, &[1, 2, 0, 0], &[]), mark(130)].concat());
    let relations =
        br#"<Relationships><Relationship Id="r1" Target="worksheets/sheet1.bin"/></Relationships>"#;
    let table = read(&zipped(&[
        ("[Content_Types].xml", &b"<Types/>"[..]),
        ("xl/_rels/workbook.bin.rels", relations),
        ("xl/workbook.bin", &book),
        ("xl/worksheets/sheet1.bin", &sheet),
    ]))
    .unwrap();
    assert_eq!(labels(&table, 0), ["north", "north", "south"].map(Some));
    assert_eq!(table.columns[1].values(), Ok(Values::Integers([1, 2, 4].map(Some).into())));
}

#[test]
fn a_format_that_is_not_read_is_named() {
    let formats: [(&[u8], &str); 4] = [
        (b"ORC\x0a\x03\x00\x00\x01", "ORC"),
        (b"$FL3@(#) IBM", "SPSS"),
        (b"CDF\x01\0\0\0\0", "netCDF"),
        (b"\x9a\x11\x07\xf3\x21\x44\x90\x01DUCK\x40\0\0\0", "DuckDB"),
    ];
    for (bytes, name) in formats {
        assert!(matches!(read(bytes), Err(Error::Foreign { format, .. }) if format == name));
    }
    assert_eq!(read(&Vec::from_iter(0..=255)).err(), Some(Error::Binary));
    for header in ["ORCID,x", "FEA1,x", "PARENT,x", "species,DUCKS"] {
        assert_eq!(read(format!("{header}\n1,2\n").as_bytes()).unwrap().rows, 1);
    }
}
