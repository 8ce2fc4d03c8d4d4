//! The `mmuscope` command.

fn main() -> std::process::ExitCode {
    mmuscope::run()
}
