//! A tiny seeded run of each experiment.

use std::fs;
use std::path::Path;

use assert_cmd::Command;

/// What the command prints.
fn run(folder: &Path, line: &str) -> String {
    let finished = Command::new(env!("CARGO_BIN_EXE_xtask"))
        .args(line.split(' '))
        .arg("--out")
        .arg(folder)
        .assert()
        .success();
    String::from_utf8(finished.get_output().stdout.clone()).unwrap()
}

fn snapshot(name: &str, line: &str) {
    let output = run(tempfile::tempdir().unwrap().path(), line);
    insta::assert_snapshot!(name, output, line);
}

#[test]
fn power_study() {
    snapshot(
        "power_study",
        "power-study --reps 2 --measures rdc,mwp,ms --dims 2,3 --paper rdc,mcde,other",
    );
}

#[test]
fn every_measure_of_the_study_scores_every_pattern() {
    let output = run(tempfile::tempdir().unwrap().path(), "power-study --reps 1 --dims 3");
    for last in ["| mic | mwp | xi |", "| uds | mac | cmi |"] {
        assert!(output.contains(last), "{output}");
    }
}

#[test]
fn gallery() {
    snapshot("gallery", "gallery --reps 1");
}

#[test]
fn feature_selection() {
    snapshot("feature_selection", "feature-selection --reps 2 --max 3 --rows 200");
    snapshot(
        "feature_selection_of_files",
        "feature-selection --reps 1 --max 2 --data ../data --target body_mass_g",
    );
}

#[test]
fn properties() {
    snapshot("properties", "properties --reps 2 --no-timing");
}

#[test]
fn runtime_times_every_measure_once_even_without_time() {
    let folder = tempfile::tempdir().unwrap();
    run(folder.path(), "runtime --limit 0");
    assert_eq!(
        fs::read_to_string(folder.path().join("runtime.csv")).unwrap().lines().count(),
        1 + 24
    );
}

#[test]
fn an_interrupted_study_keeps_its_cells_and_ends_alike() {
    let folder = tempfile::tempdir().unwrap();
    let line = "power-study --paper rdc --reps 3 --measures pearson";
    let read = |name: &str| fs::read_to_string(folder.path().join(name)).unwrap();
    run(folder.path(), line);
    let (cells, whole) = (read("power-cells.tsv"), read("rdc-power.csv"));
    assert!(whole.starts_with("pattern,level,pearson\nlinear,1,1\n"));

    // The first cell is marked, to show that it is not computed again, and a later line is cut
    // short.
    fs::write(
        folder.path().join("power-cells.tsv"),
        cells[..cells.len() / 2].replacen("\t1\n", "\t0.25\n", 1),
    )
    .unwrap();
    run(folder.path(), line);
    assert_eq!(read("rdc-power.csv"), whole.replacen("linear,1,1", "linear,1,0.25", 1));
}

#[test]
fn calibration() {
    snapshot(
        "calibration",
        "calibration --measures ardc,spearman --rows 200 --effort 0.002 --no-tests",
    );
}

#[test]
fn tracking() {
    snapshot("tracking", "tracking --rows 1000 --reps 1 --no-timing");
}

#[test]
fn a_missing_peer_is_named_and_skipped() {
    let output = run(
        tempfile::tempdir().unwrap().path(),
        "peers --python no-such-python --measures xi --max-rows 1000",
    );
    assert!(output.contains("| xi | 1000 |") && output.contains("no-such-python."), "{output}");
}

#[test]
fn conditional() {
    snapshot("conditional", "conditional --reps 4 --rows 150 --graphs 1");
}
