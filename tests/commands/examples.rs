//! The examples, their drafts and the TOML in the docs all pass `warpsweep check`.

use std::fs;
use std::path::PathBuf;

use tempfile::TempDir;

use crate::common::{have, warpsweep};
use crate::repository;

/// The source that the format's reference speaks of.
const ROWS: &str = "__global__ void row_sum(float* out, const float* x, int n, int d) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= n) return;
    float sum = 0;
    for (int column = 0; column < d; column++) sum += x[row * d + column];
    out[row] = sum;
}";

fn files(pattern: &str) -> Vec<PathBuf> {
    let pattern = format!("{}/{pattern}", glob::Pattern::escape(repository().to_str().unwrap()));
    let found: Vec<_> = glob::glob(&pattern).unwrap().map(Result::unwrap).collect();
    assert!(!found.is_empty(), "{pattern}");
    found
}

/// A copy of the examples, where there is a compiler for them.
fn examples() -> Option<TempDir> {
    let folder = TempDir::with_prefix("mes données ").unwrap();
    for path in files("examples/*") {
        fs::copy(&path, folder.path().join(path.file_name().unwrap())).unwrap();
    }
    have("nvcc", which::which("nvcc").is_ok()).then_some(folder)
}

#[test]
fn each_example_compiles_as_drafted_and_as_finished() {
    let Some(folder) = examples() else { return };
    for source in files("examples/*.cu") {
        let name = source.file_stem().unwrap().to_str().unwrap();
        let draft = format!("{name} draft.toml");
        warpsweep(folder.path()).args(["init", &format!("{name}.cu"), "--out", &draft]).assert().success();
        for workload in [draft, format!("{name}.toml")] {
            warpsweep(folder.path()).args(["check", &workload]).assert().success();
        }
    }
}

#[test]
fn the_toml_in_the_docs_is_valid() {
    let Some(folder) = examples() else { return };
    fs::write(folder.path().join("rows.cu"), ROWS).unwrap();
    let mut checked = 0;
    for page in [files("docs/*.md"), files("README.md")].concat() {
        let text = fs::read_to_string(&page).unwrap();
        for block in text.split("```toml\n").skip(1).map(|rest| rest.split_once("```").unwrap().0) {
            let toml = match block.contains("[[variant]]") || block.contains("[[experiment]]") {
                true => block.to_owned(),
                // A few keys alone are shown on the distance study.
                false => format!("[[experiment]]\nworkload = \"distance\"\n{}", block.replace("[[", "[[experiment.")),
            };
            fs::write(folder.path().join("shown.toml"), &toml).unwrap();
            let outcome = warpsweep(folder.path()).args(["check", "shown.toml"]).assert();
            outcome.append_context("page", page.display().to_string()).append_context("toml", toml).success();
            checked += 1;
        }
    }
    assert!(checked >= 5);
}

#[test]
fn init_needs_no_cuda_and_overwrites_nothing() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("rows.cu"), ROWS).unwrap();
    let init = || warpsweep(folder.path()).env_clear().args(["init", "rows.cu"]).output().unwrap();
    assert!(String::from_utf8(init().stdout).unwrap().contains("rows.cu:1: row_sum(float* out, const float* x"));

    let workload = folder.path().join("rows.toml");
    assert!(fs::read_to_string(&workload).unwrap().contains("args = [\"out\", \"x\", \"n\", \"d\"]"));
    fs::write(&workload, "mine").unwrap();
    let again = init();
    assert_eq!(again.status.code(), Some(2));
    assert!(String::from_utf8(again.stderr).unwrap().contains("rows.toml exists"));
    assert_eq!(fs::read_to_string(&workload).unwrap(), "mine");
}
