//! The `sudoku-audit` command.

fn main() -> std::process::ExitCode {
    sudoku_audit::internal::main(std::env::args_os()).into()
}
