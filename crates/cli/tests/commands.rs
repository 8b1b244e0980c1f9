//! What the commands print, and how they fail.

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
    lines.iter().map(run).collect()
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
fn measures() {
    let output = transcript("", &["measures"]);
    insta::assert_snapshot!(output);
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
    ) + &transcript("x,y\n1,2\n3\n4,5\n", &["score -"])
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
