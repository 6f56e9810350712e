//! `warpsweep profile`: a run, with what NVIDIA's profilers see of it.

use crate::profile;
use crate::toolkit::Tool;

#[derive(clap::Args)]
#[group(id = "profile")]
pub struct Args {
    #[command(flatten)]
    run: super::run::Args,
    /// Also read active lanes, bank conflicts and memory throughput with Nsight Compute
    #[arg(long)]
    counters: bool,
}

pub fn run(args: Args, json: bool) -> super::Outcome {
    profile::preflight()?;
    if args.counters {
        Tool::Ncu.require()?;
    }
    super::run::run_then(args.run, json, |run| {
        if run.replays(|_| true).is_empty() {
            return Err(crate::run::Error::Tool(
                "no kernel was timed on a GPU, so there is nothing to profile".to_owned(),
            ));
        }
        profile::trace(run)?;
        if args.counters { profile::count(run) } else { Ok(()) }
    })
}
