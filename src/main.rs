//! The `photolore` command.

use mimalloc::MiMalloc;
use photolore::graph::Metered;

// RDF terms are many small strings, made on one thread and freed on another.
#[global_allocator]
static ALLOCATOR: Metered<MiMalloc> = Metered(MiMalloc);

fn main() -> std::process::ExitCode {
    photolore::cli::main()
}
