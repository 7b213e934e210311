fn main() -> std::process::ExitCode {
    clew::cli::main()
}
