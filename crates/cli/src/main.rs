//! The `depmeter` command.

use std::process::ExitCode;

/// It takes memory from the system in huge pages. Faults on small ones were a third of a short command.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    depmeter_cli::run(std::env::args_os()).into()
}
