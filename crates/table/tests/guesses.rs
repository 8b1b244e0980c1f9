//! What is no data, and the files that only look as if it were there.

use std::fmt::Write;

use depmeter_table::{Error, Note, Reader, Table, Values};

fn read(text: &str) -> Table<'static> {
    Reader::default().read(text.as_bytes()).unwrap()
}

fn floats(table: &Table<'_>, column: usize) -> Vec<f64> {
    table.columns[column].series.as_ref().unwrap().to_floats()
}

/// Two prices for each of some rows, in cents.
fn cents(row: usize) -> [usize; 2] {
    [1000 + row * row * 37 % 8999, 2000 + row * row * row * 11 % 6997]
}

fn body(rows: std::ops::Range<usize>, label: impl Fn(usize) -> String) -> String {
    let line = |row| {
        format!(
            "{},{:.2},{:.2}\n",
            label(row),
            cents(row)[0] as f64 / 100.0,
            cents(row)[1] as f64 / 100.0
        )
    };
    rows.map(line).collect()
}

fn summary(label: &str, rows: std::ops::Range<usize>, divisor: usize) -> String {
    let [x, y] = [0, 1].map(|side| {
        rows.clone().map(|row| cents(row)[side]).sum::<usize>() as f64 / 100.0 / divisor as f64
    });
    format!("{label},{x:.2},{y:.2}\n")
}

#[test]
fn what_surrounds_the_data_is_left_out() {
    let sites = body(0..24, |row| format!("site{row}"));
    let clean = read(&format!("s,x,y\n{sites}"));
    let groups = |row: usize| ["north", "south"][row / 12].to_owned();
    let (north, south) = (body(0..12, groups), body(12..24, groups));
    let (total, first, second) =
        (summary("Gesamt", 0..24, 1), summary("Summe", 0..12, 1), summary("Summe", 12..24, 1));
    for text in [
        format!("s,x,y\n{sites}{total}"),
        format!("s,x,y\n{total}{sites}"),
        format!("s,x,y\n{sites}{}", summary("", 0..24, 1)),
        format!("s,x,y\n{sites}{}SD,25.1,19.9\n", summary("Mittel", 0..24, 24)),
        format!("s,x,y\n{north}{first}{south}{second}{total}"),
        format!("s,x,y\n{first}{north}{second}{south}"),
        format!("s,x,y\n,mm,kg\n{sites}"),
        format!("s,Size,\n,x,y\n{sites}"),
        format!("# s,x,y\n{sites}"),
        format!(
            "Station,Roof\nInterval,10\n\ns,x,y\n{north}# restarted\n#north,1,1\n{south}(24 rows)\n"
        ),
    ] {
        let table = read(&text);
        let names: Vec<&str> = table.columns.iter().map(|column| &*column.name).collect();
        assert_eq!(names, ["s", "x", "y"], "{text}");
        assert_eq!(
            [1, 2].map(|column| floats(&table, column)),
            [1, 2].map(|column| floats(&clean, column)),
            "{text}"
        );
    }
    let text = format!("s,x,y\n{sites}{total}");
    assert!(read(&text).form.ends_with("1 total row skipped: `Gesamt` on line 26"));
    assert_eq!(Reader::default().keep_totals(true).read(text.as_bytes()).unwrap().rows, 25);
}

#[test]
fn rows_that_only_look_like_no_data_stay() {
    let sites = body(0..24, |row| format!("site{row}"));
    for (text, rows) in [
        ((1..10).map(|x| format!("{x},{}\n", 2 * x)).collect::<String>(), 9),
        ("t,p,y\n100,2,7.3\n200,2,8.1\n100,3,5.2\n200,3,9.9\n150,2.5,7.9\n".to_owned(), 5),
        ("a,b\n1,2\n2,1\n0,1\n3,4\n".to_owned(), 4),
        (format!("s,x,y\n{sites}sum,31.07,44.20\n"), 25),
        (format!("site99,9000.5,7000.25\n{sites}"), 25),
        (format!("order,x,y\n{}", body(0..24, |row| format!("#{}", 1000 + row))), 24),
        (format!("s,x,y\n#N/A,1.5,2.5\n{sites}"), 25),
    ] {
        assert_eq!(read(&text).rows, rows, "{text}");
    }
}

#[test]
fn numbers_and_dates_can_be_names() {
    let sites = body(0..24, |row| format!("site{row}"));
    for header in ["land,1990,1995", "sample,400,402", "region,1/22/20,1/23/20"] {
        let table = read(&format!("{header}\n{sites}"));
        assert!(table.columns.iter().map(|column| &column.name).eq(header.split(',')), "{header}");
    }
}

fn column(cells: impl Iterator<Item = String>) -> depmeter_table::Column<'static> {
    let rows: String = cells.map(|cell| format!("a\t{cell}\n")).collect();
    read(&format!("k\tv\n{rows}")).columns.remove(1)
}

#[test]
fn these_forms_rise_as_they_are_written() {
    let forms: [fn(usize) -> String; 11] = [
        |row| format!("{}Q{}", 2015 + row / 4, row % 4 + 1),
        |row| format!("{:02}.{}", row % 12 + 1, 2019 + row / 12),
        |row| format!("{}-{}", ["Jan", "May", "Sep"][row % 3], 19 + row / 3),
        |row| format!("15/06/{:02}", (55 + 2 * row) % 100),
        |row| format!("19/{:02}/{:02}", row / 2 + 1, 3 + 20 * (row % 2)),
        |row| format!("{}:30:00", 10 + row),
        |row| format!("{} days {:02}:00:00", row / 2, row % 2 * 13),
        |row| format!("2019-11-03 {row:02}:07:09,123 CET"),
        |row| format!("R$ {}.164,72", row + 1),
        |row| format!("{}.5 kg", 60 + row),
        |row| format!("{}.25-", 50 - row),
    ];
    for form in forms {
        let series = column((0..24).map(form)).series.unwrap_or_else(|error| panic!("{error}"));
        assert!(
            !series.is_categorical() && series.to_floats().is_sorted_by(|a, b| a < b),
            "{}",
            form(0)
        );
    }
}

#[test]
fn a_form_that_is_not_read_is_named() {
    let mixed = column((0..24).map(|row| format!("{row}.5 {}", ["g", "kg"][row % 2])));
    assert!(matches!(mixed.series, Err(Error::MixedUnits { .. })));
    let angles = column((0..24).map(|row| format!("{row}°30'12")));
    assert!(matches!(angles.series, Err(Error::UnknownForm { .. })));
}

#[test]
fn codes_for_gaps_are_missing_and_their_like_are_not() {
    let notes = |value: fn(usize) -> f64| column((0..60).map(|row| value(row).to_string())).notes;
    assert_eq!(notes(|row| if row == 7 { -999.0 } else { row as f64 - 20.0 }), [Note::Gap(-999.0)]);
    assert_eq!(
        notes(|row| if row % 9 == 0 { 99.0 } else { (row % 5 + 1) as f64 }),
        [Note::Gap(99.0)]
    );
    assert_eq!(notes(|row| [9.0, 19.0, 29.0, 99.0][row % 4]), [Note::Suspect(99.0)]);
    for price in [999.0, 5000.0] {
        let prices = (0..60).map(|row| if row % 9 == 0 { price } else { 10.0 + row as f64 });
        assert_eq!(
            column(prices.map(|price| price.to_string())).notes,
            [Note::Suspect(price as f32)]
        );
    }
    assert_eq!(notes(|row| if row % 3 == 0 { -100.0 } else { 5.0 * row as f64 }), []);
    assert_eq!(notes(|row| (row as f64 * 2000.0).min(99_999.0)), []);
    assert_eq!(notes(|row| if row < 50 { 0.0 } else { 1000.0 + row as f64 }), []);

    let row = |row: usize| {
        if row.is_multiple_of(7) {
            "-200,-200,-200\n".to_owned()
        } else {
            format!("{},{},{}\n", row % 31, row % 17, 30 * row)
        }
    };
    let text = format!("a,b,c\n{}", (1..99).map(row).collect::<String>());
    assert!(read(&text).columns.iter().all(|column| column.notes == [Note::Gap(-200.0)]));
    assert!(
        Reader::default()
            .keep("-200")
            .read(text.as_bytes())
            .unwrap()
            .columns
            .iter()
            .all(|column| column.notes.is_empty())
    );
}

#[test]
fn several_codes_do_not_hide_each_other() {
    let notes = |scale: std::ops::RangeInclusive<i16>, codes: &[i16]| {
        let values = scale.chain(codes.iter().copied()).cycle().take(100);
        column(values.map(|value| value.to_string())).notes
    };
    for codes in [&[99, 98, 97, 96][..], &[-9, -8, -7], &[99, 88, 77, 66], &[-9, -8, 99, 98]] {
        let gaps = Vec::from_iter(codes.iter().map(|&code| Note::Gap(code.into())));
        assert_eq!(notes(1..=5, codes), gaps);
    }
    assert_eq!(notes(1..=5, &[8, 9]), [Note::Suspect(9.0), Note::Suspect(8.0)]);
    assert_eq!(notes(1..=2, &[7, 9]), [Note::Suspect(9.0), Note::Suspect(7.0)]);
    assert_eq!(notes(-2..=2, &[-9]), [Note::Gap(-9.0)]);
    for scale in [1..=9, 4..=9, -9..=9, 0..=99, 90..=99, -99..=-93] {
        assert_eq!(notes(scale.clone(), &[]), [], "{scale:?}");
    }
}

#[test]
fn rates_are_numbers_and_months_are_dates() {
    let is_time = |cell: fn(usize) -> String| column((0..24).map(cell)).series.unwrap().is_time();
    assert!(!is_time(|row| format!("1.{}", 1990 + row)));
    assert!(is_time(|row| format!("{}.{}", row % 12 + 1, 1990 + row / 12)));
}

#[test]
fn codes_are_categories_and_months_are_not() {
    let is_categorical =
        |cell: fn(usize) -> String| column((0..24).map(cell)).series.unwrap().is_categorical();
    assert!(is_categorical(|row| format!("{:05}", 9990 + row)));
    assert!(!is_categorical(|row| format!("{:02}", row % 12 + 1)));
    let labels = |words: [&'static str; 3]| {
        column((0..24).map(|row| words[row % 3].to_owned())).series.unwrap().labels().len()
    };
    assert_eq!([labels(["EU", "NA", "APAC"]), labels(["M", "NA", "F"])], [3, 2]);
}

#[test]
fn a_long_file_reads_in_batches_as_its_cells_say() {
    const ROWS: usize = 90_000;
    let mut text = "day,x,noise,late,note\n".to_owned();
    for row in 0..ROWS {
        let late = if row < ROWS - 9 { row.to_string() } else { format!("{row}.5") };
        let (minute, second) = (row / 60 % 60, row % 60);
        writeln!(
            text,
            "2020-01-{:02} {:02}:{minute:02}:{second:02},{},{}.5,{late},\"a,\n{}\"",
            1 + row / 86_400,
            row / 3600 % 24,
            cents(row)[0],
            cents(row)[1],
            row * row % 7
        )
        .unwrap();
    }
    for threads in [1, 3] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let table =
            pool.install(|| Reader::default().only("x,late,note").read(text.as_bytes())).unwrap();
        let times = (0..ROWS as i64).map(|row| Some((1_577_836_800 + row) * 1_000_000_000));
        assert_eq!(table.columns[0].values(), Ok(Values::Times(times.collect())));
        assert_eq!(floats(&table, 1), Vec::from_iter((0..ROWS).map(|row| cents(row)[0] as f64)));
        assert!(matches!(table.columns[2].series, Err(Error::Unread { .. })));
        assert_eq!(floats(&table, 3)[ROWS - 10..ROWS - 8], [ROWS as f64 - 10.0, ROWS as f64 - 8.5]);
        assert_eq!(
            table.columns[4].series.as_ref().unwrap().labels(),
            ["a,\n0", "a,\n1", "a,\n2", "a,\n4"]
        );
    }
    let stray =
        Reader::default().read(format!("{text}2020-01-03,oops,1,1,a\n").as_bytes()).unwrap();
    assert!(
        matches!(stray.columns[1].series, Err(Error::Stray { line, .. }) if line == 2 * ROWS as u64 + 2)
    );
}

#[test]
fn a_folder_of_parquet_files_is_one_table() {
    let folder = tempfile::tempdir().unwrap();
    for year in ["year=2020", "year=2021"] {
        std::fs::create_dir(folder.path().join(year)).unwrap();
        std::fs::write(
            folder.path().join(year).join("0.parquet"),
            include_bytes!("files/clean.parquet"),
        )
        .unwrap();
    }
    assert_eq!(
        floats(&Reader::default().open(folder.path()).unwrap(), 3),
        [[2020.0; 3], [2021.0; 3]].concat()
    );
}

#[test]
fn parts_in_text_are_matched_by_name_and_a_versioned_table_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("site=a%20b")).unwrap();
    for (name, text) in [
        ("README.md", "About"),
        ("part-2.csv", "x,y\n1,2\n"),
        ("part-3.csv", "x,y\n"),
        ("site=a%20b/part-10.csv", "\u{feff}y,x\n4,3\n6,5\n"),
    ] {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let table = Reader::default().open(folder.path()).unwrap();
    assert_eq!([floats(&table, 0), floats(&table, 1)], [[1.0, 3.0, 5.0], [2.0, 4.0, 6.0]]);
    assert_eq!(table.columns[2].series.as_ref().unwrap().labels(), ["a b"]);

    std::fs::create_dir(folder.path().join("_delta_log")).unwrap();
    for path in [folder.path().to_owned(), folder.path().join("site=a%20b")] {
        assert!(Reader::default().open(path).unwrap_err().to_string().contains("Delta Lake"));
    }
}

#[test]
fn no_row_of_a_thousand_noise_tables_is_a_total() {
    let labels = [
        "under 12", "12", "13", "14", "15", "16", "17", "18", "19", "20", "21", "22-23", "24-25",
        "26-29", "50-64", "65+",
    ];
    // A linear congruential generator, whose high bits are uniform.
    let mut state = 1_u64;
    let mut uniform = || {
        state =
            state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        ((state >> 11) + 1) as f64 / (1_u64 << 53) as f64
    };
    for table in 0..1000 {
        let (width, decimals, is_signed) = ([2, 5, 16][table % 3], table / 3 % 2, table % 5 == 0);
        let mut text =
            format!("age{}\n", String::from_iter((0..width).map(|column| format!(",v{column}"))));
        for label in labels {
            text += label;
            for column in 0..width {
                let value =
                    -uniform().ln() * f64::from(1 + column % 7) - if is_signed { 2.0 } else { 0.0 };
                write!(text, ",{value:.decimals$}").unwrap();
            }
            text += "\n";
        }
        assert_eq!(read(&text).rows, labels.len(), "{text}");
    }
    assert_eq!(
        read(&format!(
            "s,x,y\nodd,inf,1\n{}last,inf,inf\n",
            body(0..24, |row| format!("site{row}"))
        ))
        .rows,
        26
    );
}

#[test]
fn na_that_may_be_a_word_is_named() {
    let notes = |text: &str| read(text).columns.remove(0).notes;
    let maybe = [Note::MaybeWord("NA".to_owned())];
    assert_eq!(notes("region,x\nEurope,1\nNA,2\nAsia,3\n"), maybe);
    assert_eq!(notes("region,x\nEU,1\nNA,2\nEU,3\n"), maybe);
    assert_eq!(notes("sex,x\nmale,1\nNA,NA\nfemale,3\n"), []);
}

#[test]
fn a_fill_value_that_stands_twice_is_no_total() {
    for fill in ["9.96921e36", "-3.4028235e38", "9223372036854775807", "18446744073709551615"] {
        let mut text = "depth,site\n".to_owned();
        for row in 0..50 {
            let depth = if row == 7 || row == 49 { fill } else { &(row * 7 % 13).to_string() };
            writeln!(text, "{depth},{}", ["a", "b", "c"][row % 3]).unwrap();
        }
        assert_eq!(read(&text).rows, 50, "{fill}");
    }
    // Large terms still have a total.
    assert_eq!(read("v,k\n1e15,a\n2000000000000001,b\n4e15,a\n7000000000000001,b\n").rows, 3);
}

#[test]
fn a_label_that_also_stands_in_runs_marks_no_total() {
    // The third row is the sum of the first two, and alone under its label.
    let mut text = "answer,kid,mother\nY,20,21\nY,269,185\nN,289,206\n".to_owned();
    for row in 0..60 {
        writeln!(text, "{},{},{}", ["Y", "N"][row / 10 % 2], 300 + 37 * row, 210 + 23 * row)
            .unwrap();
    }
    assert_eq!(read(&text).rows, 63);
    assert_eq!(read(&text.replace("N,289", "All,289")).rows, 62);
}

#[test]
fn numbers_are_dates_if_all_have_one_form_and_chance_is_ruled_out() {
    let first_day = |name: &str, numbers: &[u64], reader: Reader| {
        let rows: String = numbers.iter().map(|number| format!("{number},1\n")).collect();
        let table = reader.read(format!("{name},x\n{rows}").as_bytes()).unwrap();
        let series = table.columns[0].series.as_ref().unwrap();
        assert_eq!(series.is_time(), table.columns[0].notes.contains(&Note::Dates));
        series
            .time_scale()
            .map(|scale| (series.number(0).unwrap() * scale.seconds / 86_400.0).round())
    };
    let day = |name: &str, numbers: &[u64]| first_day(name, numbers, Reader::default());
    // 1 March 2024 is the day 19,783 since 1970, and 45,352 in a spreadsheet.
    let dates: [(&str, &[u64]); 5] = [
        ("month", &[202_403, 202_404]),
        ("date_id", &[20_240_301, 20_240_229, 20_240_229, 20_240_302]),
        ("order_date", &[45_352, 45_400]),
        ("timestamp", &[1_709_251_200, 1_709_251_260]),
        ("time", &[1_709_251_200_000, 1_709_251_260_000]),
    ];
    for (name, numbers) in dates {
        assert_eq!(day(name, numbers), Some(19_783.0), "{name}");
        assert_eq!(first_day(name, numbers, Reader::default().numeric(name)), None, "{name}");
    }
    let months = Vec::from_iter((2..20).map(|month| 202_401 + month / 12 * 100 + month % 12));
    assert_eq!(day("Monat", &months), Some(19_783.0));
    let others: [(&str, &[u64]); 6] = [
        ("month", &[202_412, 202_413]),
        ("date", &[20_230_228, 20_230_229]),
        ("price", &[202_403, 202_404]),
        ("student_id", &months),
        ("income", &[45_352, 45_400]),
        ("sales_to_date", &[45_352, 45_400]),
    ];
    for (name, numbers) in others {
        assert_eq!(day(name, numbers), None, "{name}");
    }
}

#[test]
fn a_month_may_follow_its_year() {
    let [words, digits] =
        ["m,x\n1960 Jan,1\n1960 Feb,5\n1961 Dec,2\n", "m,x\n1960-01,1\n1960-02,5\n1961-12,2\n"]
            .map(read);
    assert_eq!(floats(&words, 0), floats(&digits, 0));
}

#[test]
fn a_long_file_gives_the_columns_that_may_tell_how_its_rows_relate() {
    let mut text = "x,Proband,Jahr,lat,fecha,price,flag\n".to_owned();
    for row in 0..90_000 {
        let ([x, price], year) = (cents(row), 1950 + row % 60);
        writeln!(
            text,
            "{x},{},{year},48.{row},enero de {year},{price}.5,{}",
            row * 7 % 500,
            row * row % 7
        )
        .unwrap();
    }
    let table = Reader::default().only("x").read(text.as_bytes()).unwrap();
    let is_read = Vec::from_iter(table.columns.iter().map(|column| column.series.is_ok()));
    assert_eq!(is_read, [true, true, true, true, true, false, false]);
}
