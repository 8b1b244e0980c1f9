//! `cargo xtask neon`

use std::process::Command;

use anyhow::{Context, Result};

use crate::cargo;

const TARGET: &str = "aarch64-unknown-linux-gnu";
const LINKER: &str = "aarch64-linux-gnu-gcc";
const EMULATOR: &str = "qemu-aarch64";
/// Where Debian keeps the target's C library.
const LIBRARIES: &str = "/usr/aarch64-linux-gnu";

/// The crates with kernels. Their own tests compare each with its plain twin.
const KERNELS: [&str; 13] = [
    "analysis",
    "cca",
    "compare",
    "copula",
    "features",
    "inference",
    "mcde",
    "monitor",
    "rdc",
    "regress",
    "sample",
    "simd",
    "table",
];

/// The modules of `tests/` that hold reference values, or that compare with a twin.
const REFERENCES: [&str; 5] =
    ["adaptive_twin::", "edge_cases::", "posters::", "properties::", "rivals::"];

pub(crate) fn run() -> Result<()> {
    for program in [LINKER, EMULATOR] {
        Command::new(program).arg("--version").output().with_context(|| {
            format!(
                "cannot start {program}; on Debian, install qemu-user, gcc-aarch64-linux-gnu and \
                 libc6-dev-arm64-cross, and run `rustup target add {TARGET}`"
            )
        })?;
    }

    let mut kernels = emulated_test();
    for name in KERNELS {
        kernels.arg(format!("--package=depmeter-{name}"));
    }
    cargo::pass(kernels.arg("--tests"))?;
    cargo::pass(emulated_test().args(["--package=depmeter-tests", "--"]).args(REFERENCES))
}

fn emulated_test() -> Command {
    let mut command = cargo::test();
    command.args(["--no-fail-fast", "--target", TARGET]);
    command.arg(format!("--config=target.{TARGET}.linker='{LINKER}'"));
    command.arg(format!("--config=target.{TARGET}.runner='{EMULATOR} -L {LIBRARIES}'"));
    command
}
