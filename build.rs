//! Embeds `kernels/` and `experiments/` in the binary, and stamps the commit. Needs no CUDA.

use std::fmt::Write;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

fn main() {
    let mut table = String::from("&[\n");
    for folder in ["experiments", "kernels"] {
        println!("cargo::rerun-if-changed={folder}");
        embed(Path::new(folder), &mut table);
    }
    fs::write(Path::new(&env::var_os("OUT_DIR").unwrap()).join("builtin.rs"), table + "]").unwrap();

    if let (Some(commit), Some(log)) = (git(&["--short=12", "HEAD"]), git(&["--git-path", "logs/HEAD"])) {
        println!("cargo::rustc-env=WARPSWEEP_COMMIT={commit}");
        if Path::new(&log).exists() {
            println!("cargo::rerun-if-changed={log}");
        }
    }
}

fn embed(path: &Path, table: &mut String) {
    if path.is_dir() {
        let mut entries: Vec<_> = fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()).collect();
        entries.sort();
        entries.iter().for_each(|entry| embed(entry, table));
    } else if path.extension().is_some_and(|extension| ["toml", "cu", "cuh"].iter().any(|known| extension == *known)) {
        writeln!(table, r#"({path:?}, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/", {path:?}))),"#).unwrap();
    }
}

/// Only this package's own repository is asked, not one that happens to lie above it.
fn git(query: &[&str]) -> Option<String> {
    let output = Command::new("git").args(["--git-dir=.git", "rev-parse"]).args(query).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
}
