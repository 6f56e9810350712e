//! `warpsweep doctor`: what was found of CUDA, and how to get what is missing.

use std::process::ExitCode;

use itertools::Itertools;
use serde_json::json;

use crate::toolkit::{Tool, nvrtc};
use crate::{device, judge, profile};

pub fn run(json: bool) -> super::Outcome {
    let (cards, tools) =
        rayon::join(device::identify, || Tool::ALL.map(|tool| (tool.name(), tool.purpose(), found(tool))));
    let each = |describe: fn(&crate::journal::Card) -> String| {
        cards.clone().map(|cards| cards.iter().map(describe).dedup().join("; "))
    };
    let gpu = each(|card| format!("{} ({}, {})", card.name, card.arch, judge::size(card.memory_bytes)));
    let driver = each(|card| card.driver.clone())
        .map_err(|_| "get it from your distribution, or from nvidia.com/drivers".to_owned());
    let rows =
        [("GPU", "runs kernels", gpu), ("driver", "must be version 570 or newer", driver)].into_iter().chain(tools);
    let text = if json {
        let entry = |(name, _, state): (&str, _, Result<String, String>)| {
            (name.to_owned(), json!({ "found": state.as_ref().ok(), "problem": state.as_ref().err() }))
        };
        format!("{:#}\n", serde_json::Value::Object(rows.map(entry).collect()))
    } else {
        let line = |(name, purpose, state)| match state {
            Ok::<String, String>(found) => format!("ok       {name:17}  {found}\n"),
            Err(problem) => format!("missing  {name:17}  {purpose}; {problem}\n"),
        };
        rows.map(line).collect()
    };
    super::print(&text)?;
    Ok(ExitCode::SUCCESS)
}

fn found(tool: Tool) -> Result<String, String> {
    let path = tool.find().ok_or_else(|| format!("install it with `{}`", tool.install()))?.display();
    match tool {
        Tool::Nvrtc => nvrtc::version().map(|(major, minor)| format!("{path} ({major}.{minor})")),
        Tool::Nsys => profile::preflight().map(|_| path.to_string()).map_err(|error| error.to_string()),
        _ => Ok(path.to_string()),
    }
}
