/// It takes large blocks in huge pages, which halves the time to load a data file.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    warpsweep::cli::main()
}
