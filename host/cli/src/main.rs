//! The `fuelcell` command.

fn main() -> std::process::ExitCode {
    fuelcell_cli::main()
}
