//! Each crate depends only on lower layers.

use std::fs;
use std::path::Path;

/// The layers are read from the table in `docs/architecture.md`, which therefore stays true.
#[test]
fn dependencies_point_down_and_the_measures_need_no_files_or_terminal() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let page = fs::read_to_string(root.join("docs/architecture.md")).unwrap();
    let layer = |name: &str| {
        let row = page.lines().find(|line| line.contains(&format!("| `{name}` |")));
        row.and_then(|row| row.split('|').nth(1)?.trim().parse::<u8>().ok())
            .unwrap_or_else(|| panic!("{name} has no layer"))
    };
    for folder in fs::read_dir(root.join("crates")).unwrap().map(Result::unwrap) {
        let name = folder.file_name().into_string().unwrap();
        let manifest = fs::read_to_string(folder.path().join("Cargo.toml")).unwrap();
        let section =
            manifest.split("\n[").find(|section| section.starts_with("dependencies]")).unwrap();
        for dependency in section
            .lines()
            .filter_map(|line| line.split(['.', ' ']).next()?.strip_prefix("depmeter"))
        {
            let dependency = dependency.strip_prefix('-').unwrap_or("depmeter");
            assert!(layer(dependency) < layer(&name), "{name} depends on {dependency}");
            assert!(
                layer(&name) >= layer("depmeter") || dependency != "table",
                "{name} depends on {dependency}"
            );
        }
    }
}
