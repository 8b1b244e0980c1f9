//! Every `console` example of the manual prints what the manual shows.

use std::fs;
use std::path::Path;

use assert_cmd::Command;

#[test]
fn the_examples_print_what_the_manual_shows() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    // Some examples write files.
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("data")).unwrap();
    for file in ["data/penguins.csv", "data/river.csv", "data/january.csv", "data/february.csv"] {
        fs::copy(root.join(file), folder.path().join(file)).unwrap();
    }
    let docs = fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = docs.filter(|path| path.is_file()).chain([root.join("README.md")]);

    let mut examples = 0;
    for page in pages {
        let text = fs::read_to_string(&page).unwrap().replace("\r\n", "\n");
        for block in text.split("```console\n").skip(1) {
            let block = block.split("```").next().unwrap();
            for example in block.split("$ depmeter ").skip(1) {
                let (line, shown) = example.split_once('\n').unwrap();
                let mut command = Command::new(env!("CARGO_BIN_EXE_depmeter"));
                let run = command.current_dir(&folder).args(line.split(' ')).assert().success();
                let printed = String::from_utf8_lossy(&run.get_output().stdout);
                assert_eq!(printed, shown, "`{line}` in {}", page.display());
                examples += 1;
            }
        }
    }
    assert!(examples >= 10, "only {examples} examples were found");
}
