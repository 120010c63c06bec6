//! The `teralife` command.

fn main() -> std::process::ExitCode {
    teralife::internal::main()
}
