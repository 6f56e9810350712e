//! `warpsweep report`: rebuilds a run's tables, charts and pages from its journal.

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use crate::journal::{self, Journal};
use crate::report;

#[derive(clap::Args)]
pub struct Args {
    /// A run's folder, which holds journal.jsonl
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

pub fn run(args: Args, json: bool) -> super::Outcome {
    let folder = run_folder(&args.folder);
    write_and_summarise(&Journal::read(folder)?, folder, json)?;
    Ok(ExitCode::SUCCESS)
}

pub fn write_and_summarise(journal: &Journal, folder: &Path, json: bool) -> Result<(), Box<dyn std::error::Error>> {
    let summary = || match json {
        true => format!("{:#}\n", report::summary_json(journal)),
        false => format!("{}Report: {}\n", report::summary(journal), folder.join("report.html").display()),
    };
    let (written, summary) = rayon::join(|| report::write(journal, folder), summary);
    written?;
    Ok(print(&summary)?)
}

/// A run's folder, given that or the journal in it.
pub fn run_folder(path: &Path) -> &Path {
    path.parent().filter(|_| path.ends_with(journal::FILE_NAME)).unwrap_or(path)
}

/// A reader that has gone, such as `head`, is not an error.
pub fn print(text: &str) -> std::io::Result<()> {
    match std::io::stdout().lock().write_all(text.as_bytes()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome,
    }
}
