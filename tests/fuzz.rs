//! No input makes anything panic or give NaN. For a longer run, set `FUZZ_CASES`.

use depmeter::analysis::{Frame, Pairs, Search, Select, Series, Watch};
use depmeter::{
    AdaptiveRdc, JointMeasure, Measure, PairMeasure, Permutations, Query, Significance, Tester,
};
use depmeter_measure::Random;
use depmeter_table::Reader;
use rayon::prelude::*;

fn each_case(share: u64, check: impl Fn(&mut Random) + Sync) {
    let cases = std::env::var("FUZZ_CASES").map_or(5000, |cases| cases.parse().unwrap());
    (0..cases / share).into_par_iter().for_each(|case| check(&mut Random::new(1, "fuzz", case)));
}

fn pick<'t, T: ?Sized>(choices: &[&'t T], random: &mut Random) -> &'t T {
    choices[random.up_to(choices.len() - 1)]
}

const PIECES: &str = ",~,~;~\t~|~ ~\n~\n~\r\n~\r~\"~1~0~-~.~e~9999999999999999999~\
    1e999~NA~a~é~−~%~$~(~)~2020~01/02/2020~12:30~T~Z~+01:00~Jan~\
    \u{feff}~\u{a0}~#~1,234~9999-12-31";

#[test]
fn the_table_reader() {
    let pieces: Vec<&str> = PIECES.split('~').collect();
    let seeds: [&[u8]; 4] = [
        b"",
        b"a,b\n1,2\n3,4\n",
        b"t;x;y\n24.12.2020 18:00;1,5;a\n25.12.2020 09:30;;b\n",
        b"Title\n\nx\ty\n1\t\"2\"\n",
    ];
    each_case(1, |random| {
        let mut bytes = pick(&seeds, random).to_vec();
        for _ in 0..random.up_to(12) {
            let place = random.up_to(bytes.len());
            let piece = if random.uniform() < 0.02 {
                vec![random.up_to(255) as u8]
            } else {
                pick(&pieces, random).into()
            };
            bytes.splice(place..bytes.len().min(place + random.up_to(1)), piece);
        }
        if let Ok(table) = Reader::default().read(&bytes[..]) {
            let mut readable = table.columns.iter().flat_map(|column| &column.series);
            assert!(readable.all(|series| series.rows() == table.rows), "{bytes:?}");
        }
        if let Ok(mut stream) = Reader::default().stream(&bytes[..], 3) {
            let all: Vec<usize> = (0..stream.names().len()).collect();
            while let Some(row) = stream.next_row(&all) {
                assert!(row.is_err() || row.unwrap().len() == all.len());
            }
        }
    });
}

#[test]
fn damaged_workbooks_and_parquet() {
    let files: [&[u8]; 2] = [
        include_bytes!("../crates/table/tests/files/clean.parquet"),
        include_bytes!("../crates/table/tests/files/clean.xlsx"),
    ];
    each_case(2, |random| {
        let mut bytes = pick(&files, random).to_vec();
        let place = random.up_to(bytes.len() - 1);
        bytes[place] = random.up_to(255) as u8;
        assert!(Reader::default().read(&bytes[..]).iter().all(|table| table.rows > 0));
    });
}

#[test]
fn a_damaged_parquet_page_is_an_error_and_no_panic() {
    let file = include_bytes!("../crates/table/tests/files/clean.parquet");
    let with = |place: usize, byte: u8| {
        Reader::default().read(&[&file[..place], &[byte], &file[place + 1..]].concat()[..])
    };
    let errors =
        (4..200).flat_map(|place| (0..=40).filter_map(move |byte| with(place, byte).err()));
    assert!(errors.count() > 100);
}

#[test]
fn the_syntax_of_measures() {
    let values = [
        "0",
        "1",
        "2",
        "-1",
        "0.5",
        "1e-6",
        "1e6",
        "1e-300",
        "1/0",
        "1/3",
        "nan",
        "true",
        "auto",
        "tanh",
        "relu",
        "",
        "=",
        "é",
        "18446744073709551615",
        "0.999999",
    ];
    let (x, y): (Vec<f64>, Vec<f64>) =
        (0..40).map(|row| (f64::from(row % 13), f64::from(row * row).sin())).unzip();
    each_case(1, |random| {
        let measure = Measure::all()[random.up_to(Measure::all().len() - 1)];
        let keys = [measure.settings(), vec!["=".to_owned()]].concat();
        let settings = (0..random.up_to(3)).map(|_| {
            format!(
                "{}={}",
                keys[random.up_to(keys.len() - 1)].split('=').next().unwrap(),
                pick(&values, random)
            )
        });
        let mut text = format!("{measure}:{}", settings.collect::<Vec<_>>().join(","));
        let place = random.up_to(4 * text.len());
        if text.is_char_boundary(place) {
            text.insert_str(place, pick(&[":", ",", "=", " ", "/", "\"", "é", "9"], random));
        }
        if let Some(measure) =
            text.parse::<Measure>().ok().filter(|measure| measure.work(40, 2) < 1e7)
        {
            assert!(measure.pair().score(&x, &y).into_iter().all(f64::is_finite), "{text}");
        }
    });
}

#[test]
fn awkward_tables() {
    let shapes: [fn(f64) -> f64; 7] = [
        |u| u,
        |u| (3.0 * u).floor(),
        |u| f64::from(u > 0.95),
        |u| (u - 0.5) * f64::MAX,
        |u| (1400.0 * (u - 0.5)).exp(),
        |u| 1.0 / (4.0 * u).floor(),
        |u| u * 1e-320,
    ];
    each_case(20, |random| {
        let (rows, width) = (1 + random.up_to(70), 2 + random.up_to(2));
        let series = (0..width).map(|_| {
            let kind = random.up_to(shapes.len() + 2);
            let gaps = [0.0, 0.0, 0.1, 0.9][random.up_to(3)];
            let values: Vec<_> = (0..rows)
                .map(|_| Some(random.uniform()).filter(|_| random.uniform() >= gaps))
                .collect();
            match shapes.get(kind) {
                Some(&shape) => Series::floats(
                    "x",
                    values.iter().map(|value| value.map_or(f64::NAN, shape)).collect::<Vec<_>>(),
                ),
                None => Series::categories(
                    "x",
                    values.iter().map(|value| {
                        value.map(|u| ([3.0, 30.0, 1e6][kind - shapes.len()] * u) as u32)
                    }),
                ),
            }
        });
        let series: Vec<_> = series.map(Result::unwrap).collect();
        let mut frame = Frame::new(series.clone()).unwrap();
        if rows % 4 == 0 {
            frame = frame.ordered();
        }
        let is_sound = |score: f64, p_value: Option<f64>| {
            score.is_finite() && p_value.is_none_or(|p_value| p_value > 0.0 && p_value <= 1.0)
        };
        for measure in Measure::all() {
            let found = Pairs::default()
                .significance(Significance::Formula)
                .run(&measure.pair(), &frame)
                .unwrap();
            assert!(
                found
                    .pairs
                    .iter()
                    .all(|pair| is_sound(pair.score.clone().unwrap_or(0.0), pair.p_value)),
                "{measure}: {found:?}"
            );
            let Ok(sample) = frame.complete(&(0..width).collect::<Vec<_>>()) else { continue };
            let significance = match measure {
                Measure::Ardc(_) => Significance::default(),
                _ => Significance::Permutations(Permutations::new(3)),
            };
            let sides = Query::Between { x: &[0], y: &(1..width).collect::<Vec<_>>() };
            let report = Tester::new(&measure.pair(), &frame, significance).unwrap().answer(sides);
            assert!(
                report.iter().all(|report| is_sound(report.score, report.p_value)),
                "{measure}: {report:?}"
            );
            assert!(measure.joint().score(&sample).into_iter().all(f64::is_finite), "{measure}");
        }
        let frame =
            frame.clone().grouped(&series[0]).ok().filter(|_| rows % 9 == 0).unwrap_or(frame);
        assert!(
            Select::new(0)
                .level(1.0)
                .run(&AdaptiveRdc, &AdaptiveRdc, &frame)
                .iter()
                .flatten()
                .all(|step| is_sound(step.score, Some(step.p_value)))
        );
        assert!(
            Search::default()
                .max_size(4)
                .run(&AdaptiveRdc, &frame)
                .unwrap()
                .subspaces
                .iter()
                .all(|set| is_sound(set.score, Some(set.q_value)))
        );

        let mut monitor =
            Watch::new(20).start(Measure::all()[rows % 3].joint(), vec![String::new(); 2]).unwrap();
        for _ in 0..120 {
            let row = [rows, width].map(|kind| {
                if random.uniform() < 0.4 {
                    f64::NAN
                } else {
                    shapes[kind % shapes.len()](random.uniform())
                }
            });
            assert!(
                monitor
                    .push(&row)
                    .unwrap()
                    .iter()
                    .flat_map(|estimate| &estimate.score)
                    .all(|score| score.is_finite())
            );
        }
    });
}
