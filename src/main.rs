fn main() -> std::process::ExitCode {
    clew::main()
}
