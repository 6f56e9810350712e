//! Runs NVRTC or nvcc on a unit.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use itertools::Itertools;
use tempfile::TempDir;

use crate::plan::{Inputs, Unit};
use crate::spec::{Compiler, read_text};
use crate::toolkit::nvrtc::{self, Output};
use crate::toolkit::{self, Tool};

/// Stands for the file in errors about a kernel's name.
pub const KERNEL_KEY: &str = "the key `kernel`";
const ERRORS_SHOWN: usize = 3;

/// The output, and the name and version of the compiler that made it. The error is for the user.
pub fn compile(unit: &Unit, arch: &str) -> Result<(Output, String), String> {
    let (unit, _mirror) =
        without_byte_order_marks(unit).map_err(|error| format!("cannot copy the sources: {error}"))?;
    let (unit, source) = (&unit, wrapper(&unit));
    match (unit.settings.compiler, Tool::Nvcc.require()) {
        (Some(Compiler::Nvrtc), _) => with_nvrtc(unit, &source, arch),
        (Some(Compiler::Nvcc), nvcc) => with_nvcc(nvcc?, unit, &source, arch),
        (None, Ok(nvcc)) => with_nvrtc(unit, &source, arch).or_else(|_| with_nvcc(nvcc, unit, &source, arch)),
        (None, Err(missing)) => with_nvrtc(unit, &source, arch)
            .map_err(|errors| format!("{errors} (host code and headers need nvcc; {missing})")),
    }
}

/// NVRTC refuses a UTF-8 mark, and both compilers UTF-16, so such a unit is compiled from a decoded copy of its files.
fn without_byte_order_marks(unit: &Unit) -> std::io::Result<(Unit, Option<TempDir>)> {
    let is_marked = |path| fs::read(path).is_ok_and(|bytes| encoding_rs::Encoding::for_bom(&bytes).is_some());
    if !unit.files.iter().any(|(path, _)| is_marked(path)) {
        return Ok((unit.clone(), None));
    }
    let mirror = tempfile::tempdir()?;
    let moved = |path: &PathBuf| mirror.path().join(path.strip_prefix("/").unwrap_or(path));
    for (path, _) in unit.files.iter() {
        fs::create_dir_all(moved(path).parent().expect("it is in the mirror"))?;
        fs::write(moved(path), format!("#line 1 \"{}\"\n{}", path.display(), read_text(path)?))?;
    }
    let Inputs { sources, include_dirs } = &unit.inputs;
    let inputs =
        Inputs { sources: sources.iter().map(moved).collect(), include_dirs: include_dirs.iter().map(moved).collect() };
    Ok((Unit { inputs, ..unit.clone() }, Some(mirror)))
}

/// Includes the user's file as it is. Macros are defined here because nvcc would hand them to a shell.
fn wrapper(unit: &Unit) -> String {
    let mut text = include_str!("probe.cuh").to_owned();
    for (name, value) in &unit.settings.defines {
        writeln!(text, "#define {name} {value}").unwrap();
    }
    for source in &unit.inputs.sources {
        writeln!(text, "#include \"{}\"", source.display()).unwrap();
    }
    for (index, kernel) in unit.settings.kernels.iter().enumerate() {
        let probe = format!("({index}, {})", kernel.replace('\n', " "));
        writeln!(text, "#line 1 \"{KERNEL_KEY}\"\nWARPSWEEP_SIGNATURE{probe} WARPSWEEP_ENTRY{probe}").unwrap();
    }
    text
}

fn with_nvrtc(unit: &Unit, source: &str, arch: &str) -> Result<(Output, String), String> {
    let (major, minor) = nvrtc::version()?;
    let folders =
        unit.inputs.include_dirs.iter().chain(toolkit::include_dirs()).map(|folder| format!("-I{}", folder.display()));
    // The driver's own cache would swallow the log of registers.
    let no_cache = ((major, minor) >= (12, 9)).then(|| "--no-cache".to_owned());
    let fixed = [format!("-arch={arch}"), "--ptxas-options=-v".to_owned()];
    let options = fixed.into_iter().chain(no_cache).chain(folders).chain(unit.settings.flags.clone()).collect_vec();
    let kernels = unit.settings.kernels.iter().map(String::as_str).collect_vec();
    let output = nvrtc::compile(source, "unit.cu", &kernels, &options).map_err(|log| errors(&log))?;
    Ok((output, format!("NVRTC {major}.{minor}")))
}

fn with_nvcc(nvcc: &Path, unit: &Unit, source: &str, arch: &str) -> Result<(Output, String), String> {
    let failed = |error: std::io::Error| format!("cannot run {}: {error}", nvcc.display());
    let folder = tempfile::tempdir().map_err(failed)?;
    let inside = |name: &str| folder.path().join(name);
    // nvcc splits its options at commas and hands them to a shell, so it gets links with plain names.
    let links =
        unit.inputs.include_dirs.iter().enumerate().map(|(index, real)| (format!("warpsweep_include_{index}_"), real));
    links.clone().try_for_each(|(link, real)| std::os::unix::fs::symlink(real, inside(&link))).map_err(failed)?;
    let step = |input: &str, text: &str, options: [&str; 2], output: &str| {
        fs::write(inside(input), text).map_err(failed)?;
        let mut command = Command::new(nvcc);
        command.current_dir(&folder).args([input, "-o", output, &format!("-arch={arch}")]).args(options);
        let ran = command
            .args(links.clone().map(|(link, _)| format!("-I{link}")))
            .args(&unit.settings.flags)
            .output()
            .map_err(failed)?;
        let log = String::from_utf8_lossy(&[ran.stderr, ran.stdout].concat()).into_owned();
        let log = links.clone().fold(log, |log, (link, real)| log.replace(&link, &real.to_string_lossy()));
        if ran.status.success() { Ok((fs::read(inside(output)).map_err(failed)?, log)) } else { Err(errors(&log)) }
    };

    let (probed, _) = step("unit.cu", source, ["-ptx", "--expt-relaxed-constexpr"], "probed.ptx")?;
    let probed = String::from_utf8_lossy(&probed);
    let entry = |index| {
        let (_, rest) = probed.split_once(&format!(" warpsweep_entry_{index} = ")).unwrap_or_default();
        rest.split(';').next().unwrap_or_default().to_owned()
    };
    let ptx = probed.lines().filter(|line| !line.contains("warpsweep_entry_")).join("\n");
    let (cubin, log) = step("unit.ptx", &ptx, ["-cubin", "-Xptxas=-v"], "unit.cubin")?;
    let version = probed.split_once("release ").and_then(|(_, rest)| rest.split(',').next()).unwrap_or_default();
    Ok((
        Output { cubin, ptx, log, entries: (0..unit.settings.kernels.len()).map(entry).collect() },
        format!("nvcc {version}"),
    ))
}

/// The first few errors of a log, on one line.
fn errors(log: &str) -> String {
    let is_error = |line: &&str| (line.contains("error") || line.contains("fatal")) && !line.contains("detected in");
    let lines = log.lines().filter(|line| !line.starts_with(' ')).filter(is_error).map(str::trim);
    // What follows an error in a kernel's name is about the probe.
    let lines = lines.take_while_inclusive(|line| !line.starts_with(KERNEL_KEY)).unique().take(ERRORS_SHOWN).join("; ");
    let lines = if lines.is_empty() { log.split_whitespace().join(" ") } else { lines };
    match lines.split_once(&format!("{KERNEL_KEY}(1): error: ")) {
        Some((before, cause)) if cause.contains("warpsweep_probe") => {
            format!("{before}{KERNEL_KEY} does not name one kernel: give all of its template arguments")
        }
        Some((before, cause)) => format!("{before}in {KERNEL_KEY}: {cause}"),
        None => lines,
    }
}
