use std::{env, process::ExitCode};

fn main() -> ExitCode {
    stanch_cli::run(env::args_os()).into()
}
