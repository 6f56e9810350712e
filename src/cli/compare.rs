//! `warpsweep compare`: says of each point of two runs whether it is faster, slower or tied.

use std::path::PathBuf;
use std::process::ExitCode;

use super::report::{print, run_folder};
use crate::journal::Journal;
use crate::report::{Comparison, Threshold};

#[derive(clap::Args)]
pub struct Args {
    /// The earlier run's folder
    old: PathBuf,
    /// The later run's folder
    new: PathBuf,
    /// The least change that counts, as a percentage of the shorter time
    #[arg(long, value_name = "PERCENT", default_value = "5", value_parser = percentage)]
    threshold: f64,
    /// The least change that counts, in microseconds
    #[arg(long, value_name = "US", default_value = "0.2", value_parser = amount)]
    threshold_us: f64,
    /// Fail on slower CPU variants too
    #[arg(long)]
    gate_cpu: bool,
    /// Print Markdown for a pull request
    #[arg(long)]
    markdown: bool,
    /// Where compare.md, .html, .csv, .svg and .png go [default: NEW/compare]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub fn run(args: Args, json: bool) -> super::Outcome {
    if json && args.markdown {
        return Err("choose one of --json and --markdown".into());
    }
    let (old, new) = (run_folder(&args.old), run_folder(&args.new));
    let threshold = Threshold { percent: args.threshold, microseconds: args.threshold_us, gates_cpu: args.gate_cpu };
    let comparison = Comparison::new(&Journal::read(old)?, &Journal::read(new)?, threshold)?;
    let out = args.out.unwrap_or_else(|| new.join("compare"));
    comparison.write(&out).map_err(|error| format!("{error}; --out chooses another folder"))?;
    print(&match (json, args.markdown) {
        (true, _) => format!("{:#}\n", comparison.json()),
        (_, true) => comparison.markdown(),
        _ => format!("{}Report: {}\n", comparison.summary(), out.join("compare.html").display()),
    })?;
    Ok(ExitCode::from(u8::from(!comparison.passes())))
}

fn percentage(text: &str) -> Result<f64, String> {
    amount(text.strip_suffix('%').unwrap_or(text))
}

fn amount(text: &str) -> Result<f64, String> {
    let number = text.trim().parse::<f64>().ok().filter(|number| number.is_finite() && *number >= 0.0);
    number.ok_or_else(|| "expected a number that is 0 or more, such as 2.5".to_owned())
}
