//! The `photolore` command.

fn main() -> std::process::ExitCode {
    photolore::cli::main()
}
