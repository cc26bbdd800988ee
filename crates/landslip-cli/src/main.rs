//! The `landslip` command.

fn main() -> std::process::ExitCode {
    landslip_cli::main()
}
