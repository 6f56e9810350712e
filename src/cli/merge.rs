//! `warpsweep merge`: joins the shards of one sweep, and reports on the whole.

use std::path::PathBuf;
use std::process::ExitCode;

use rayon::prelude::*;

use super::report::{run_folder, write_and_summarise};
use crate::journal::{self, Journal, Writer};

#[derive(clap::Args)]
pub struct Args {
    /// The folders of all the shards
    #[arg(value_name = "DIR", required = true)]
    shards: Vec<PathBuf>,
    /// A new or empty folder for the whole run
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

pub fn run(args: Args, json: bool) -> super::Outcome {
    let shards =
        args.shards.into_par_iter().map(|path| Journal::read(run_folder(&path)).map(|journal| (path, journal)));
    let records = journal::merge(&shards.collect::<Result<Vec<_>, _>>()?)?;
    let mut writer = Writer::create(&args.out).map_err(|error| match error {
        journal::Error::Occupied(folder) => format!("{} is not empty: choose a new folder", folder.display()),
        error => error.to_string(),
    })?;
    let mut whole = Journal::default();
    for record in records {
        writer.append(&record)?;
        whole.apply(record);
    }
    write_and_summarise(&whole, &args.out, json)?;
    Ok(ExitCode::from(u8::from(whole.points.values().any(|point| point.surprise))))
}
