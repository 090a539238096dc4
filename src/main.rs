use std::process::ExitCode;

fn main() -> ExitCode {
    dsh_accept::cli::main()
}
