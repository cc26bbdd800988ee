//! The `landslip` command.

mod commands;
mod picture;

fn main() -> std::process::ExitCode {
    commands::main()
}
