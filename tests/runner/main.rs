//! From a workload file to its rows, with no GPU.

#[path = "../common/mod.rs"]
mod common;
mod compiling;
mod input;
mod main_job;
mod survival;
mod test_device;

use std::fs;
use std::path::{Path, PathBuf};

use warpsweep::journal::{Journal, Point};
use warpsweep::toolkit::Tool;

/// A folder to run in.
struct Folder(tempfile::TempDir);

struct Ran {
    status: Option<i32>,
    stdout: String,
    stderr: String,
}

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::Builder::new().prefix("é $HOME, ").tempdir().unwrap());
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    fn edit(&self, name: &str, old: &str, new: &str) {
        let text = fs::read_to_string(self.path(name)).unwrap();
        assert!(text.contains(old), "{name} has no {old}");
        self.write(name, text.replacen(old, new, 1));
    }

    fn command(&self, line: &str) -> assert_cmd::Command {
        let mut command = common::warpsweep(self.0.path());
        command.args(shlex::split(line).unwrap());
        command
    }

    fn run(&self, line: &str) -> Ran {
        self.command(line).output().unwrap().into()
    }

    fn run_without_cuda(&self, line: &str) -> Ran {
        self.command(line).env(warpsweep::toolkit::ONLY, "").output().unwrap().into()
    }

    fn points(&self, run: &str) -> Vec<Point> {
        Journal::read(&self.path(run)).unwrap().points.into_values().collect()
    }
}

impl From<std::process::Output> for Ran {
    fn from(output: std::process::Output) -> Self {
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: output.status.code(), stdout, stderr }
    }
}

impl Ran {
    #[track_caller]
    fn ends(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    fn says(self, words: &str) -> Self {
        assert!(
            self.stdout.contains(words) || self.stderr.contains(words),
            "no `{words}` in:\n{}{}",
            self.stdout,
            self.stderr
        );
        self
    }

    fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap()
    }
}

fn have(tool: Tool) -> bool {
    common::have(tool.name(), tool.find().is_some())
}

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// `variant=verdict` for each point.
fn verdicts(points: &[Point]) -> String {
    itertools::join(points.iter().map(|point| format!("{}={}", point.variant, point.verdict)), " ")
}

const ROWS: &str = r#"[axes]
n = [1000, 4000]
d = [2, 16]
block = [64, 128]

[buffers]
x = { type = "f32", shape = ["n", "d"], init = "uniform" }
out = { type = "f32", shape = ["n"], role = "output" }

[check]
reference = "plain"

[[variant]]
name = "plain"
source = "rows.cu"
kernel = "row_sum"
grid = "ceil_div(n, block)"
block = "block"
args = ["out", "x", "n", "d"]
"#;

const ROW_SUM: &str = "__global__ void row_sum(float* out, const float* x, int n, int d) {
    const int row = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (int at = 0; row < n && at < d; ++at) sum += x[row * d + at];
    if (row < n) out[row] = sum;
}
";

fn rows() -> Folder {
    Folder::with(&[("rows.toml", ROWS), ("rows.cu", ROW_SUM)])
}
