//! What the commands print, and how they fail.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use assert_cmd::Command;

const PENGUINS: &str = include_str!("../../../data/penguins.csv");

/// A transcript of each command line, run on `input`.
fn transcript(input: &str, lines: &[&str]) -> String {
    let run = |line: &&str| {
        let output = Command::new(env!("CARGO_BIN_EXE_depmeter"))
            .args(line.split(' '))
            .write_stdin(input)
            .output()
            .unwrap();
        let [stderr, stdout] =
            [output.stderr, output.stdout].map(|bytes| String::from_utf8(bytes).unwrap());
        format!("$ depmeter {line}\n{stderr}{stdout}[exit {}]\n\n", output.status.code().unwrap())
    };
    without_last_digits(&lines.iter().map(run).collect::<String>())
}

/// Cuts each run of digits after twelve. Later ones may come from the system's maths library.
fn without_last_digits(text: &str) -> String {
    let mut kept = String::new();
    let mut digits = 0;
    for character in text.chars() {
        digits = if character.is_ascii_digit() { digits + 1 } else { 0 };
        match digits {
            0..=12 => kept.push(character),
            13 => kept.push('…'),
            _ => {}
        }
    }
    kept
}

#[test]
fn score() {
    let output = transcript(
        PENGUINS,
        &[
            "score - -x bill_length_mm -y bill_depth_mm",
            "score - -x Bill_Length_MM,bill_depth_mm -y sex --permutations 19",
            "score - -c species,island,body_mass_g",
            "score - -m mwp:iterations=500,alpha=1/4 --seed 3 --threads 1 --permutations 0",
            "score - -x species -y year -m kendall --format json",
            "score - -c bill_length_mm,bill_depth_mm -m kendall --permutations 9 --format csv",
        ],
    );
    insta::assert_snapshot!(output);
}

#[test]
fn redundant_columns_and_changes() {
    let lines = [
        "redundant - --at 0.8",
        "redundant - --at 0.8 --target sex --exclude species",
        "redundant -",
        "redundant - --at 9",
        "diff - ../../data/penguins.csv --fail-above 0",
        "diff - -",
    ];
    let months = [
        "diff - ../../data/february.csv --fail-above 0.5",
        "diff - ../../data/february.csv --fail-above 0.5 -c fee,age",
        "diff - ../../data/river.csv -c town,date",
        "diff - ../../data/river.csv --group town",
    ];
    let january = include_str!("../../../data/january.csv");
    insta::assert_snapshot!(transcript(PENGUINS, &lines) + &transcript(january, &months));
}

#[test]
fn whole_tables() {
    let lines = [
        "pairs - --top 4",
        "pairs - --target year --fdr 0.05",
        "pairs - --missed --top 2",
        "pairs - -c species,year,body_mass_g -m spearman",
        "pairs - -c bill_length_mm,body_mass_g -m xi --matrix",
        "pairs - --target year --group island --top 1",
        "select - --target body_mass_g",
        "select - --target body_mass_g -m pearson --max 2",
        "select - --target species -m rdc",
        "select - --target sex --max 1 --ordered",
        "search - -c species,bill_length_mm,body_mass_g",
        "search - -m mwp --top 2",
        "search - -m pearson",
        "search - --max-size 9",
        "pairs - --fdr 5",
        "score - -x bill_length_mm -y bill_depth_mm --given species",
        "pairs - --given species,sex --top 2",
        "pairs - --given species -m dcor",
        "graph - --all -c species,island,body_mass_g",
        "graph - --format dot -c species,island",
        "columns -",
        "lags - -x bill_length_mm -y body_mass_g --max-lag 3",
    ];
    let output = transcript(PENGUINS, &lines);
    insta::assert_snapshot!(output);
}

/// Two linked sensors and a third, which is stuck for a while.
fn readings(rows: std::ops::Range<u32>) -> String {
    let line = |row: u32| {
        let signal = f64::from(row * row).sin();
        format!(
            "{signal},{},{}\n",
            signal + 0.1 * f64::from(row).sin(),
            if (300..380).contains(&row) { 0.0 } else { -signal }
        )
    };
    rows.map(line).collect()
}

#[test]
fn watch() {
    let input = format!(
        "a,b,c\n{}1,2,3,4\n1,\"oops,3\n1,x,3\n,1,-1\n{}",
        readings(0..100),
        readings(101..500)
    );
    let output = transcript(
        &input,
        &[
            "watch --window 50 --step 50",
            "watch - --window 200 --step 300 -c a,b -c b,c --smooth 0.5",
            "watch --window 900",
            "watch --window 5",
        ],
    );
    insta::assert_snapshot!(output);
}

#[test]
fn watch_prints_an_estimate_before_its_input_ends() {
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_depmeter"));
    let mut child = command
        .args(["watch", "--window", "30", "--format", "json"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    write!(child.stdin.as_ref().unwrap(), "a,b,c\n{}", readings(0..30)).unwrap();
    let first = BufReader::new(child.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
    assert!(first.starts_with(r#"{"row":30,"columns":"a+b+c","score":0."#), "{first}");
    assert!(child.wait().unwrap().success());
}

#[test]
fn names_stay_text_in_spreadsheets_and_figures() {
    let folder = tempfile::tempdir().unwrap();
    let input = format!("=1+1,<b>&,$x^2$\n{}", readings(0..60));
    assert!(transcript(&input, &["pairs - --format csv"]).contains("\n'=1+1,$x^2$,1.0,60,"));
    for line in ["pairs -", "score - -x <b>& -y $x^2$", "watch --window 30"] {
        for (name, start) in [("figure.svg", &b"<svg"[..]), ("figure.png", b"\x89PNG")] {
            let mut command = Command::new(env!("CARGO_BIN_EXE_depmeter"));
            command
                .args(line.split(' '))
                .args(["--plot", name])
                .current_dir(&folder)
                .write_stdin(input.clone())
                .assert()
                .success();
            assert!(std::fs::read(folder.path().join(name)).unwrap().starts_with(start));
        }
        let svg = std::fs::read_to_string(folder.path().join("figure.svg")).unwrap();
        assert!(svg.contains("&lt;b&gt;&amp;") && svg.contains("$x^2$"), "{line}");
    }
}

#[test]
fn measures() {
    let output = transcript("", &["measures"]);
    insta::assert_snapshot!(output);
}

#[test]
fn completions_know_the_commands_and_their_options() {
    for shell in ["bash", "elvish", "fish", "powershell", "zsh"] {
        let script = transcript("", &[&format!("completions {shell}")]);
        for word in ["redundant", "false-alarms", "[exit 0]"] {
            assert!(script.contains(word), "{shell} lacks {word}");
        }
    }
}

#[test]
fn errors_name_the_cause_and_the_mend() {
    let table = "id,x,y,z,flat\n1,1,2,5,0\n2,2,oops,1,0\n3,3,1,4,0\n4,4,7,2,0\n";
    let output = transcript(
        table,
        &[
            "score - -x x -y y",
            "score - --na oops -m spearman",
            "score - -x x -y y --na oops -m spearman",
            "score - -x x -y flat -m spearman",
            "score - -x x -y w",
            "score - -c x,x",
            "score - -c x",
            "score - -m nothing",
            "score - -m rdc:s=-1",
            "score - -c x,z --permutations 99999999999",
        ],
    ) + &transcript("x,y\n1,2\n3,4,5\n4,5\n", &["score -"])
        + &transcript("x,y\n1,\n,2\n", &["score - -c x,y"]);
    insta::assert_snapshot!(output);
}

#[test]
fn a_closed_pipe_is_a_quiet_exit() {
    for format in ["table", "csv", "json"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_depmeter"));
        let output = command
            .args(["measures", "--format", format])
            .stdout(writer)
            .stderr(Stdio::piped())
            .output()
            .unwrap();
        assert!(output.status.success() && output.stderr.is_empty());
    }
}

#[test]
fn a_file_past_the_limit_is_refused_unread() {
    // It is sparse, and so takes no room.
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(4_000_000_001).unwrap();
    let output = transcript("", &[&format!("pairs {}", file.path().display())]);
    assert!(
        output.contains("4000000000 bytes, which is the limit; read a part of it with --sample"),
        "{output}"
    );
}

#[test]
fn thousands_of_columns_can_be_named() {
    let names = (0..2001).map(|index| format!("c{index}")).collect::<Vec<_>>().join(",");
    let table = format!("{names},\"y,z\"\n{}1\n{}2\n", "1,".repeat(2001), "2,".repeat(2001));
    let output = transcript(&table, &[&format!("score - -x y,z -y {names} -m ms")]);
    assert!(output.contains("2002 columns are more than the limit of 500"));
}

#[test]
fn no_output_replaces_the_input() {
    let folder = tempfile::tempdir().unwrap();
    let (path, table) = (folder.path().join("table.svg"), format!("a,b,c\n{}", readings(0..60)));
    std::fs::write(&path, &table).unwrap();
    std::fs::write(folder.path().join("other.csv"), &table).unwrap();
    std::fs::hard_link(&path, folder.path().join("link.svg")).unwrap();
    for line in [
        "report table.svg -o ./table.svg",
        "diff other.csv table.svg -o link.svg",
        "pairs table.svg --plot link.svg",
        "select table.svg --target a --plot table.svg",
        "watch table.svg --window 30 --plot table.svg",
    ] {
        let mut command = Command::new(env!("CARGO_BIN_EXE_depmeter"));
        let output = command.args(line.split(' ')).current_dir(&folder).output().unwrap();
        assert!(String::from_utf8_lossy(&output.stderr).contains("is the input"), "{line}");
        assert_eq!(std::fs::read_to_string(&path).unwrap(), table);
    }
}

#[test]
fn no_output_goes_into_the_input_or_under_the_name_of_data() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("parts")).unwrap();
    std::fs::write(folder.path().join("parts/a.csv"), format!("a,b,c\n{}", readings(0..60)))
        .unwrap();
    for (output, reason) in
        [("parts/page.html", "inside the input"), ("other.csv", "of a data file")]
    {
        let mut command = Command::new(env!("CARGO_BIN_EXE_depmeter"));
        let said =
            command.args(["report", "parts", "-o", output]).current_dir(&folder).output().unwrap();
        assert!(String::from_utf8_lossy(&said.stderr).contains(reason), "{output}");
        assert!(!folder.path().join(output).exists());
    }
}

#[cfg(unix)]
#[test]
fn a_failed_write_leaves_the_old_file_whole() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("page.html"), "old").unwrap();
    let mut command = Command::new("sh");
    let limited = r#"trap '' XFSZ; ulimit -f 1; exec "$0" report - -o page.html"#;
    command.args(["-c", limited, env!("CARGO_BIN_EXE_depmeter")]).current_dir(&folder);
    command.write_stdin(format!("a,b,c\n{}", readings(0..60))).assert().failure();
    assert_eq!(std::fs::read_to_string(folder.path().join("page.html")).unwrap(), "old");
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}

#[test]
fn an_odd_column_stops_only_a_command_that_names_it() {
    let row = |row: usize| {
        let (children, ticket) = (["0", "1", "2+"][row % 3], if row == 4 { "PC " } else { "" });
        format!(
            "{},{children},{ticket}{},0{}/02/2024\n",
            row % 3 * 10 + row / 3,
            1700 + 7 * row,
            1 + row % 9
        )
    };
    let table = format!("x,children,ticket,when\n{}", String::from_iter((0..30).map(row)));
    let lines = [
        "pairs -",
        "pairs - -c x,ticket,when",
        "score - -c x,children -m spearman --order children=0,1,2+",
        "pairs - --order children=0,1",
    ];
    insta::assert_snapshot!(transcript(&table, &lines));
}

#[test]
fn a_feed_that_gains_a_field_raises_an_alarm() {
    let feed = format!("a,b,c\n{}{}", readings(0..60), readings(60..90).replace('\n', ",1\n"));
    let output = transcript(&feed, &["watch --window 30 --format csv"]);
    assert!(
        output.contains("alarm: input,unreadable,line 62") && output.contains("[exit 1]"),
        "{output}"
    );
}
