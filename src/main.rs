fn main() -> std::process::ExitCode {
    hmmc::cli::run()
}
