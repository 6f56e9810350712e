//! Runs the real binary on `fake_cuda.c`.

use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use itertools::Itertools;

use crate::{Folder, Ran, repository};

static DRIVER: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("test-device");
    std::fs::create_dir_all(&folder).unwrap();
    let mut compile = Command::new("cc");
    compile
        .args(["-shared", "-fPIC", "-o"])
        .arg(folder.join("libcuda.so"))
        .arg(repository().join("tests/runner/fake_cuda.c"));
    assert!(compile.status().unwrap().success());
    folder
});

const KERNELS: [&str; 8] = ["plain", "slow", "wrong", "bad_address", "traps", "fails_late", "aborts", "waits"];

/// `w.toml` has these variants, of which the first is the reference, at these sizes.
pub fn workload(variants: &[&str], sizes: &str) -> Folder {
    let kernel =
        |name| format!("__global__ void {name}(float* out, const float* x, int n) {{ *out = x[n - LAST]; }}\n");
    let variant = |name| {
        format!(
            "[[variant]]\nname = '{name}'\nsource = 'k.cu'\nkernel = '{name}'\ngrid = 1\nblock = 1\nargs = ['out', 'x', 'n']\n"
        )
    };
    let head = format!(
        "axes = {{ n = [{sizes}] }}\ncheck = {{ reference = '{}' }}\nmeasure = {{ timeout_s = 20 }}\n[buffers]\n\
         x = {{ type = 'f32', shape = ['n'] }}\nout = {{ type = 'f32', shape = [1], role = 'output' }}\n",
        variants[0]
    );
    let source = format!("#include \"k.h\"\n{}", KERNELS.map(kernel).concat());
    Folder::with(&[
        ("w.toml", &(head + &variants.iter().map(variant).join(""))),
        ("k.cu", &source),
        ("k.h", "#define LAST 1\n"),
    ])
}

impl Folder {
    /// `cards` has a letter for each card, which is its model.
    pub fn on(&self, cards: &str, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_warpsweep"));
        command
            .args(shlex::split(line).unwrap())
            .current_dir(self.path(""))
            .env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR"));
        command.env("LD_LIBRARY_PATH", &*DRIVER).env("FAKE_CARDS", cards);
        command
    }

    pub fn run_on(&self, cards: &str, line: &str) -> Ran {
        self.on(cards, line).output().unwrap().into()
    }

    /// Starts a run, and returns when its worker, whose process number it gives, is stuck in `waits`.
    pub fn hold(&self, line: &str) -> (Child, String) {
        self.write("hold", "");
        let child = self.on("A", line).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        eventually(|| self.path("pid").exists());
        (child, std::fs::read_to_string(self.path("pid")).unwrap())
    }

    pub fn release(&self) {
        std::fs::remove_file(self.path("hold")).unwrap();
    }
}

#[track_caller]
pub fn eventually(holds: impl Fn() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(120), "it never came true");
        std::thread::sleep(Duration::from_millis(10));
    }
}
