//! The program. It is also built as `pite-assets`, so that it can be installed beside the engine's own `pite`.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    pite_assets::cli::main()
}
