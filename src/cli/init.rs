//! `warpsweep init`: drafts a workload file from the kernels in a source file.

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::report::print;
use crate::draft::draft;

#[derive(clap::Args)]
pub struct Args {
    /// A CUDA file: device code alone, or a whole program
    #[arg(value_name = "FILE.cu")]
    source: PathBuf,
    /// The new workload file [default: the source's name, with .toml]
    #[arg(long, value_name = "FILE.toml")]
    out: Option<PathBuf>,
}

pub fn run(args: Args, json: bool) -> super::Outcome {
    let out = args.out.unwrap_or_else(|| args.source.with_extension("toml"));
    let source = seen_from(&out, &args.source)?;
    let draft = draft(&args.source, source.to_str().ok_or("a workload file cannot name a path that is not UTF-8")?)?;
    File::create_new(&out).and_then(|mut file| file.write_all(draft.text.as_bytes())).map_err(|error| {
        match error.kind() {
            ErrorKind::AlreadyExists => format!("{} exists: delete it, or name another file with --out", out.display()),
            _ => format!("{}: {error}", out.display()),
        }
    })?;
    let out = out.to_string_lossy();
    print(&if json {
        format!("{:#}\n", serde_json::json!({ "workload": out, "kernels": draft.kernels, "todo": draft.todo }))
    } else {
        let kernels = draft.kernels.iter().map(|it| format!("{}:{}: {}{}\n", it.file, it.line, it.name, it.signature));
        let (kernels, todo, word) = (kernels.collect::<String>(), draft.todo, shlex::try_quote(&out)?);
        format!(
            "{kernels}\nWrote {out}, with {todo} TODO to settle. Then:\n  warpsweep check {word}\n  warpsweep {word}\n"
        )
    })?;
    Ok(ExitCode::SUCCESS)
}

/// The path by which the workload file finds the source: relative if that is in its folder or below.
fn seen_from(workload: &Path, source: &Path) -> std::io::Result<PathBuf> {
    let (workload, source) = (std::path::absolute(workload)?, std::path::absolute(source)?);
    Ok(source.strip_prefix(workload.with_file_name("")).unwrap_or(&source).to_owned())
}
