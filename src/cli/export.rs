//! `warpsweep export`: writes the built-in studies out for editing.

use std::path::PathBuf;
use std::process::ExitCode;

use itertools::Itertools;

use crate::builtin;

#[derive(clap::Args)]
pub struct Args {
    /// Where to put experiments/ and kernels/; no file is replaced
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

pub fn run(args: Args, json: bool) -> super::Outcome {
    builtin::write_to(&args.folder).map_err(|error| format!("cannot write to {}: {error}", args.folder.display()))?;
    let files = builtin::experiments()
        .map(|name| args.folder.join(format!("experiments/{name}.toml")).display().to_string())
        .collect_vec();
    super::print(&match json {
        true => format!("{:#}\n", serde_json::json!({ "experiments": files })),
        false => format!(
            "Each of these runs the kernels in {}:\n  {}\n",
            args.folder.join("kernels").display(),
            files.join("\n  ")
        ),
    })?;
    Ok(ExitCode::SUCCESS)
}
