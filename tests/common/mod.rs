//! What the integration tests share.
#![allow(dead_code, reason = "each test binary uses its own part")]

use std::io::Write;
use std::path::Path;

/// Whether a test that needs `tool` can go on. If not it says so, and in CI it fails.
#[allow(clippy::explicit_write, reason = "the test runner hides `eprintln!` for a test that passes")]
pub fn have(tool: &str, found: bool) -> bool {
    if !found {
        assert!(std::env::var_os("CI").is_none(), "{tool} is missing, and CI may skip nothing");
        let test = std::thread::current();
        writeln!(std::io::stderr(), "skipped {}: {tool} is missing", test.name().unwrap_or("a test")).unwrap();
    }
    found
}

/// The binary, run in `folder` with no GPU and a compile cache that only tests use.
pub fn warpsweep(folder: &Path) -> assert_cmd::Command {
    let mut command = assert_cmd::Command::new(env!("CARGO_BIN_EXE_warpsweep"));
    command.current_dir(folder).env("CUDA_VISIBLE_DEVICES", "").env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR"));
    command
}
