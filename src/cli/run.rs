//! `warpsweep run`: compiles, verifies and times a sweep, and writes its report.

use std::error::Error;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use super::selection::Selection;
use crate::journal::Shard;
use crate::run::{Devices, Options, Progress, Run, Status};
use crate::toolkit::Tool;

/// Between lines of progress, where there is no terminal for a bar.
const PLAIN_INTERVAL: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    selection: Selection,
    /// A new or empty folder for the run [default: a new one under reports/<file stem>/]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Finish the run in --out, or else the latest, and measure again what has changed since
    #[arg(long)]
    resume: bool,
    /// Write each point's outputs to DIR/outputs/ as .npy files
    #[arg(long)]
    save_outputs: bool,
    /// Exit with 1 if a point is skipped for want of a GPU
    #[arg(long)]
    require_gpu: bool,
    /// Also run each ranked point under compute-sanitizer's memcheck and racecheck
    #[arg(long)]
    sanitize: bool,
    /// The cards to use, among those that CUDA_VISIBLE_DEVICES shows
    #[arg(long, value_name = "0,1|all", default_value = "0", value_parser = devices)]
    devices: Devices,
    /// Run only part I of N, counted from 0; `merge` joins the parts
    #[arg(long, value_name = "I/N", value_parser = shard)]
    shard: Option<Shard>,
}

fn devices(text: &str) -> Result<Devices, &'static str> {
    let ordinals = text.split(',').map(|ordinal| ordinal.trim().parse()).collect::<Result<_, _>>();
    if text == "all" {
        Ok(Devices::All)
    } else {
        ordinals.map(Devices::Listed).map_err(|_| "expected `all`, or numbers such as 0,1")
    }
}

fn shard(text: &str) -> Result<Shard, &'static str> {
    let shard = text
        .split_once('/')
        .and_then(|(index, count)| Some(Shard { index: index.parse().ok()?, count: count.parse().ok()? }));
    shard.filter(|shard| shard.index < shard.count).ok_or("expected I/N with I from 0 to N - 1, such as 0/4")
}

pub fn run(args: Args, json: bool) -> super::Outcome {
    run_then(args, json, |_| Ok(()))
}

/// The report is written even if `extra` fails.
pub fn run_then(
    args: Args,
    json: bool,
    extra: impl FnOnce(&mut Run) -> Result<(), crate::run::Error>,
) -> super::Outcome {
    let Args { selection, out, resume, save_outputs, require_gpu, sanitize, devices, shard } = args;
    let plan = selection.plan()?;
    let worker = vec![std::env::current_exe()?.into(), "worker".into()];
    let mut run = measure(plan, &Options { out, resume, save_outputs, require_gpu, devices, shard, worker })?;
    let sanitizer = sanitize.then(|| Tool::Sanitizer.require());
    if let Some(Err(missing)) = &sanitizer {
        anstream::eprintln!("Nothing was sanitized: {missing}");
    }
    let sanitized = if let Some(Ok(_)) = sanitizer { run.sanitize() } else { Ok(()) };
    let extended = sanitized.and_then(|()| extra(&mut run));
    super::report::write_and_summarise(&run.journal, &run.folder, json)?;
    extended?;
    match run.status() {
        Status::AsExpected => Ok(ExitCode::SUCCESS),
        Status::Surprised => Ok(ExitCode::FAILURE),
        Status::NothingMeasured => Err("nothing could be measured: the `detail` column says why".into()),
    }
}

fn measure(plan: crate::plan::Plan, options: &Options) -> Result<Run, Box<dyn Error>> {
    let style = ProgressStyle::with_template("{bar:30} {pos}/{len} {elapsed} {wide_msg}")?;
    let (bar, mut last_line) = (ProgressBar::no_length().with_style(style), Instant::now());
    let run = Run::new(plan, options, &mut |progress| match progress {
        Progress::Started { folder, points, done } => {
            let kept = if done > 0 { format!(", {done} of them done,") } else { String::new() };
            anstream::eprintln!("Running {points} point(s){kept} into {}", folder.display());
            bar.set_length(points as u64);
            bar.set_position(done as u64);
            bar.enable_steady_tick(Duration::from_millis(500));
        }
        Progress::Measured(point) => {
            bar.set_message(point.name());
            bar.inc(1);
            if bar.is_hidden() && last_line.elapsed() > PLAIN_INTERVAL {
                last_line = Instant::now();
                anstream::eprintln!("{}/{} {}", bar.position(), bar.length().unwrap_or(0), point.name());
            }
        }
    });
    bar.finish_and_clear();
    Ok(run?)
}
