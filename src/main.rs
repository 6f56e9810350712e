fn main() -> std::process::ExitCode {
    warpsweep::cli::main()
}
