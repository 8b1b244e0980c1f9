//! Files as people save them.

use std::io::Write;

use depmeter_table::{DateOrder, Decimal, Error, Reader, Table, Values};

const CLEAN: &str = "site,mass,count\nÅre,1234.5,3\nSüd,-0.25,\nÅre,17,1200\n";

fn read(bytes: impl AsRef<[u8]>) -> Result<Table<'static>, Error> {
    Reader::default().read(bytes.as_ref())
}

fn contents(table: Table<'_>) -> Vec<(String, Result<Values, Error>)> {
    table.columns.iter().map(|column| (column.name.clone(), column.values())).collect()
}

/// The second column of a file with these cells.
fn column(reader: Reader, separator: &str, cells: &[&str]) -> Result<Values, Error> {
    let rows: String = cells.iter().map(|cell| format!("a{separator}\"{cell}\"\n")).collect();
    reader.read(format!("k{separator}v\n{rows}").as_bytes())?.columns.remove(1).values()
}

#[test]
fn the_clean_file_has_the_right_values() {
    let values: Vec<Values> =
        read(CLEAN).unwrap().columns.into_iter().map(|column| column.values().unwrap()).collect();
    let sites = Values::Categories {
        codes: vec![Some(1), Some(0), Some(1)],
        labels: vec!["Süd".into(), "Åre".into()],
    };
    let masses = Values::Floats(vec![1234.5, -0.25, 17.0]);
    assert_eq!(values, [sites, masses, Values::Integers(vec![Some(3), None, Some(1200)])]);
}

#[test]
fn every_saved_form_reads_like_the_clean_one() {
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(CLEAN.as_bytes()).unwrap();
    let texts = [
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', " | "),
        CLEAN.replace('\n', ",\n"),
        CLEAN.replace('\n', "\n\n,,\n"),
        CLEAN.replace(",\n", ",#N/A\n"),
        CLEAN.replace(",\n", ",-\n"),
        CLEAN.replace(",\n", "\n"),
        r#"{"site": "Åre", "mass": 1234.5, "count": 3}
           {"mass": -0.25, "site": "Süd"}
           {"site": "Åre", "mass": 17, "count": 1200}"#
            .to_owned(),
        CLEAN.replace(",\n", ",NA\n").replace(',', "   "),
        CLEAN.replace("Süd", "site,mass,count\nSüd"),
        format!("\u{feff}sep=,\n{CLEAN}"),
        format!("Survey,,\nExported,2024-01-31,\n\n{CLEAN}\nSource: our own work,,\n"),
        format!("{CLEAN}Total,1251.25,1203\n"),
        CLEAN.replacen('Å', "A\u{30a}", 1),
        format!("# a note\n# another\n{CLEAN}"),
        "site;mass;count\nÅre;1.234,5;3\nSüd;−0,25;\nÅre;17;1.200\n".to_owned(),
        "\"site\", \"mass\", \"count\"\n\"Åre\", \"$1,234.50\", 3\n\
         Süd, (0.25), null\nÅre, 17, \"1,200\""
            .to_owned(),
    ];
    let encoded = [
        gzip.finish().unwrap(),
        zstd::encode_all(CLEAN.as_bytes(), 1).unwrap(),
        encoding_rs::WINDOWS_1252.encode(CLEAN).0.into_owned(),
        format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
        include_bytes!("files/clean.csv.bz2").to_vec(),
        include_bytes!("files/clean.csv.xz").to_vec(),
        include_bytes!("files/clean.feather").to_vec(),
        include_bytes!("files/clean.xlsx").to_vec(),
        include_bytes!("files/clean.parquet").to_vec(),
    ];
    for bytes in texts.map(String::into_bytes).into_iter().chain(encoded) {
        let columns = read(&bytes).map(contents);
        assert_eq!(
            columns,
            Ok(contents(read(CLEAN).unwrap())),
            "{}",
            String::from_utf8_lossy(&bytes)
        );
    }
}

#[test]
fn headers_are_told_from_data() {
    for (text, names, rows) in [
        ("1.5,2\n3,4\n", vec!["column1", "column2"], 2),
        ("a,1,NA\nb,2,3\n", vec!["column1", "column2", "column3"], 2),
        ("<LOD,2.5\n1.5,3.5\n2,4\n", vec!["column1", "column2"], 3),
        (
            "n.d.,2.5,7,1\n1.5,3.5,6,2\n2,2,8,1\n",
            vec!["column1", "column2", "column3", "column4"],
            3,
        ),
        ("dose,1,2,3\n5,1,2,2\n6,3,1,4\n", vec!["dose", "1", "2", "3"], 2),
        ("state,2022\nOhio,11756058\nUtah,3380800\nIowa,3200517\n", vec!["state", "2022"], 3),
        ("0,1\n0.5,0.7\n", vec!["0", "1"], 1),
        ("land,2020,2021\nx,5,9\n", vec!["land", "2020", "2021"], 1),
        (",x\n0,5\n1,7\n", vec!["column1", "x"], 2),
        ("x,y\nr1,1,2\nr2,3,4\n", vec!["column1", "x", "y"], 2),
        ("x,x,x\n1,2,3\n", vec!["x", "x (2)", "x (3)"], 1),
        ("colour,size\nred,big\nblue,big\n", vec!["colour", "size"], 2),
    ] {
        let table = read(text).unwrap();
        assert_eq!(
            (table.columns.iter().map(|column| column.name.as_str()).collect(), table.rows),
            (names, rows),
            "{text}"
        );
    }
}

#[test]
fn large_integers_keep_their_order() {
    let signed = column(Reader::default(), ",", &["9007199254740993", "9007199254740992"]);
    assert_eq!(signed, Ok(Values::Integers(vec![Some((1 << 53) + 1), Some(1 << 53)])));
    let unsigned =
        column(Reader::default(), ",", &["18446744073709551615", "18446744073709551614"]);
    assert_eq!(unsigned, Ok(Values::Integers(vec![Some(i64::MAX), Some(i64::MAX - 1)])));
}

#[test]
fn no_two_long_integers_become_one() {
    let [long, next] = [0, 1].map(|last| (10_i128.pow(30) + last).to_string());
    for cells in [
        ["9007199254740992", "9007199254740993", "9007199254740994"],
        ["1", "18446744073709551614", "18446744073709551615"],
        ["89014103211118510720", "89014103211118510721", "89014103211118510722"],
        ["-1", &long, &next],
    ] {
        let table = read(format!("v,k\n{},a\n", cells.join(",a\n"))).unwrap();
        let categories = table.columns[0].series.as_ref().unwrap().to_categories();
        assert_eq!(categories.labels(), cells);
    }
    let amounts = column(Reader::default(), ",", &["5", &long]);
    assert_eq!(amounts, Ok(Values::Floats(vec![5.0, 1e30])));
}

#[test]
fn a_zone_is_known_by_its_abbreviation() {
    // Each two are the same moment.
    for zones in [
        ["12:00 MST", "13:00 MDT"],
        ["12:00 NZST", "13:00 NZDT"],
        ["17:30 IST", "21:00 KST"],
        ["12:00 AKST", "17:30 NST"],
    ] {
        let cells = zones.map(|time| format!("2024-03-10 {time}"));
        let times = column(Reader::default(), ",", &[&cells[0], &cells[1]]);
        assert!(matches!(&times, Ok(Values::Times(times)) if times[0] == times[1]), "{zones:?}");
    }
    let irish = ["2024-03-30 12:00 GMT", "2024-03-31 12:00 IST"];
    for cells in [irish, [irish[1], irish[0]]] {
        assert!(matches!(column(Reader::default(), ",", &cells), Err(Error::UnknownForm { .. })));
    }
}

#[test]
fn dates_and_times_are_ordered() {
    // 2021-01-13 is day 18,640 of the Unix calendar.
    let at = |seconds: [i64; 2]| {
        Ok(Values::Times(seconds.map(|second| Some(second * 1_000_000_000)).to_vec()))
    };
    let day = 18_640 * 86_400;
    for (cells, seconds) in [
        (["2021-01-13", "2021-01-13 01:00"], [day, day + 3600]),
        (["2021-01-13T02:00:00+02:00", "2021-01-13T00:00:01.000Z"], [day, day + 1]),
        (["13/01/2021", "12/01/2021"], [day, day - 86_400]),
        (["1/13/21 1:00 PM", "1/12/21"], [day + 13 * 3600, day - 86_400]),
        (["13.01.2021", "12.01.2021"], [day, day - 86_400]),
        (["Jan 13, 2021", "Jan 12, 2021"], [day, day - 86_400]),
        (["18.00.00", "9.30.00"], [18 * 3600, 34_200]),
    ] {
        assert_eq!(column(Reader::default(), ",", &cells), at(seconds), "{cells:?}");
    }
}

#[test]
fn what_reads_two_ways_names_its_cell_and_yields_to_a_setting() {
    let dates = ["01/01/2021", "02/01/2021"];
    assert!(matches!(
        column(Reader::default(), ",", &dates),
        Err(Error::AmbiguousDate { line: 3, .. })
    ));
    assert!(column(Reader::default().date_order(Some(DateOrder::DayFirst)), ",", &dates).is_ok());
    let numbers = ["950", "1.234"];
    assert!(matches!(
        column(Reader::default(), ";", &numbers),
        Err(Error::AmbiguousNumber { line: 3, .. })
    ));
    let thousands = column(Reader::default().decimal(Some(Decimal::Comma)), ";", &numbers);
    assert_eq!(thousands, Ok(Values::Integers(vec![Some(950), Some(1234)])));
}

#[test]
fn a_stray_word_is_named_and_never_makes_categories() {
    let cells = ["1.5", "oops", "-200.0", "2.5"];
    let error = column(Reader::default(), ",", &cells).unwrap_err();
    assert_eq!(error.to_string(), "column `v` holds numbers, but line 3 has `oops`");
    let mended = column(Reader::default().missing("oops").missing("-200"), ",", &cells);
    assert_eq!(format!("{mended:?}"), "Ok(Floats([1.5, NaN, NaN, 2.5]))");
    assert!(matches!(
        column(Reader::default().categorical("v"), ",", &cells),
        Ok(Values::Categories { .. })
    ));
    assert!(matches!(
        column(Reader::default(), ",", &["2021-01-13", "soon", "2021-01-14"]),
        Err(Error::Stray { line: 3, .. })
    ));
}

#[test]
fn damaged_files_are_refused_with_the_place() {
    assert_eq!(read("").err(), Some(Error::Empty));
    assert_eq!(read("x,y\n").err(), Some(Error::Empty));
    assert_eq!(
        read("x,y\r\n1,2\r\n\r\n3,4,5\r\n5,6\r\n").err(),
        Some(Error::Ragged { line: 4, found: 3, expected: 2 })
    );
    assert_eq!(read("x,y\n1,a\n2,\"b\n3,c\n").unwrap().rows, 3);
    assert!(matches!(read("[{\"x\": 1}]\n"), Err(Error::Foreign { format: "JSON", .. })));
    assert_eq!(read(b"\x00\x01\x02").err(), Some(Error::Binary));
    assert!(matches!(read("x,y\n".repeat(40) + "\0"), Err(Error::NotText { .. })));
    assert_eq!(
        read(",".repeat(200_000) + "x").err(),
        Some(Error::TooLarge { what: "columns", limit: 200_000 })
    );
    for bytes in [&b"\x1f\x8b\x08 broken"[..], b"PAR1\x15 broken", b"PK\x03\x04 broken"] {
        assert!(matches!(read(bytes), Err(Error::Unreadable { .. })), "{bytes:?}");
    }
}

#[test]
fn a_rare_slip_joins_its_word_but_short_codes_keep_their_case() {
    let cells = [
        vec!["north"; 10],
        vec!["NORTH", "north."],
        vec!["Aa"; 20],
        vec!["aa"],
        vec!["Polish", "polish"],
    ]
    .concat();
    let Ok(Values::Categories { labels, .. }) = column(Reader::default(), ",", &cells) else {
        panic!("not categories")
    };
    assert_eq!(labels, ["Aa", "Polish", "aa", "north", "polish"]);
}

#[test]
fn in_a_stream_a_long_run_of_bare_separators_is_an_outage() {
    let text = format!("a,b\n1,2\n,\n3,4\n{}5,6\n", ",\n".repeat(30));
    let mut stream = Reader::default().stream(text.as_bytes(), 3).unwrap();
    let mut firsts = Vec::new();
    while let Some(row) = stream.next_row(&[0, 1]) {
        firsts.push(row.unwrap()[0]);
    }
    // One such row, and the first ten of a run, are taken for spacers.
    assert_eq!(firsts.iter().filter(|value| value.is_nan()).count(), 20);
    firsts.retain(|value| !value.is_nan());
    assert_eq!(firsts, [1.0, 3.0, 5.0]);
}

#[test]
fn a_row_of_units_may_be_all_dashes() {
    let table = Reader::default().read("site,a,b\n,-,-\nx,1,2\ny,3,5\nx,4,4\n".as_bytes()).unwrap();
    assert_eq!(table.rows, 3);
}

#[test]
fn a_stream_keeps_a_quoted_line_break_and_outlives_a_stray_quote() {
    let text = format!("a,t,b\n1,\"p,\nq\",2\n3,\"r,4\n{}7,\"s\nt\",8\n", "5,s,6\n".repeat(150));
    let mut stream = Reader::default().stream(text.as_bytes(), 10).unwrap();
    let mut rows = Vec::new();
    while let Some(row) = stream.next_row(&[0, 2]) {
        rows.push(row.unwrap().to_vec());
    }
    assert_eq!(rows.len(), 153);
    assert_eq!([&rows[0], &rows[1], &rows[152]], [&[1.0, 2.0], &[3.0, 4.0], &[7.0, 8.0]]);
}

#[test]
fn a_legacy_encoding_is_called_a_guess_unless_it_is_named() {
    let bytes = encoding_rs::WINDOWS_1250.encode("długość,x\n1,2\n").0;
    assert!(read(&bytes).unwrap().guessed_encoding.is_some());
    let named = Reader::default().encoding(Some("windows-1250".into())).read(&bytes[..]).unwrap();
    assert_eq!((named.guessed_encoding, named.columns[0].name.as_str()), (None, "długość"));
}

proptest::proptest! {
    #![proptest_config(proptest::test_runner::Config { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn valid_csv_has_the_cells_that_the_csv_crate_reads(
        texts in proptest::collection::vec(["#?k([a,;\t|\"\n#1 ]{0,12}b)?"; 2], 3..40),
        quotes_all: bool,
        has_returns: bool,
    ) {
        let mut writer = csv::WriterBuilder::new();
        writer.quote_style(if quotes_all { csv::QuoteStyle::Always } else { csv::QuoteStyle::Necessary });
        writer.terminator(if has_returns { csv::Terminator::CRLF } else { csv::Terminator::Any(b'\n') });
        let mut writer = writer.from_writer(Vec::new());
        writer.write_record(["n", "first", "second"]).unwrap();
        for (row, [first, second]) in texts.iter().enumerate() {
            writer.write_record([&(row * row % 7).to_string(), first, second]).unwrap();
        }
        let bytes = writer.into_inner().unwrap();
        let expected: Vec<csv::StringRecord> = csv::Reader::from_reader(&bytes[..]).records().flatten().collect();
        let table = read(&bytes).unwrap();
        assert_eq!((table.rows, table.columns.len()), (expected.len(), 3));
        for (row, record) in expected.iter().enumerate() {
            for column in [1, 2] {
                assert_eq!(table.columns[column].series.as_ref().unwrap().label(row), Some(&record[column]));
            }
        }
    }
}
