//! What it takes to repeat a run.

use std::sync::Arc;

use itertools::Itertools;

use crate::journal::{Card, Journal, Limits, Run, Timing};
use crate::report::format::Block;
use crate::report::human;
use crate::report::results::{Study, distinct};

const STATISTICS: &str = "A time is the median of its samples, with a distribution-free 95% interval (their range, where \
    there are fewer than six). Points compete within a group: the same experiment, card, measure settings and inputs. \
    Two points tie unless their intervals are apart and their medians differ by more than 1% and two timer ticks. Only \
    `ok` and `unchecked` points are ranked. Every sample is in `journal.jsonl`.";

pub fn blocks(journal: &Journal, studies: &[Arc<Study>]) -> Vec<Block> {
    let section = Block::Section { id: "method".to_owned(), title: "Method".to_owned() };
    let mut blocks = vec![section, Block::Paragraph(STATISTICS.to_owned())];
    blocks.push(Block::Code(journal.runs.iter().map(command).unique().join("\n")));
    let machines = journal.runs.iter().flat_map(run).unique().chain(journal.cards.values().flat_map(card));
    blocks.push(facts(machines));
    for study in studies {
        blocks.extend([Block::Heading(study.title().to_owned()), facts(experiment(study))]);
    }
    blocks
}

fn facts(facts: impl IntoIterator<Item = (&'static str, String)>) -> Block {
    let known = facts.into_iter().filter(|(_, value)| !value.is_empty());
    Block::Facts(known.map(|(name, value)| (name.to_owned(), value)).collect())
}

fn command(run: &Run) -> String {
    let words = run.command.iter().map(String::as_str);
    shlex::Quoter::new().allow_nul(true).join(words).expect("only a NUL cannot be quoted")
}

fn run(run: &Run) -> [(&'static str, String); 4] {
    let commit = run.commit.as_ref().map(|commit| format!(", commit `{commit}`")).unwrap_or_default();
    [
        ("Started", run.started.clone()),
        ("warpsweep", format!("{}{commit}", run.version)),
        ("Sweep hash", format!("`{}`", run.sweep)),
        ("CPU", format!("{}, {}", run.cpu, human::count(run.cpu_threads, "thread"))),
    ]
}

fn card(card: &Card) -> [(&'static str, String); 5] {
    let [memory, l2] = [card.memory_bytes, card.l2_bytes].map(|bytes| human::bytes(bytes as f64));
    let Card { name, arch, sm_count, uuid, max_sm_clock_mhz, memory_clock_mhz, .. } = card;
    [
        ("Card", format!("{name} ({arch}, {sm_count} multiprocessors, {memory}, {l2} of L2), `{uuid}`")),
        ("Driver", card.driver.clone()),
        (
            "Clocks",
            format!("multiprocessors up to {max_sm_clock_mhz} MHz, memory {memory_clock_mhz} MHz; left as found"),
        ),
        ("Other processes", card.other_processes.map(|count| format!("{count} on the card")).unwrap_or_default()),
        ("Measured limits", card.limits.as_ref().map(limits).unwrap_or_default()),
    ]
}

fn limits(limits: &Limits) -> String {
    let [fill, read, copy, flops, special] =
        [limits.fill_gb_per_s, limits.read_gb_per_s, limits.copy_gb_per_s, limits.gflop_per_s, limits.gspecial_per_s]
            .map(human::number);
    format!(
        "fill {fill} GB/s, read {read} GB/s, copy {copy} GB/s, {flops} GFLOP/s in f32, {special} billion special \
         functions a second, and {} for an empty kernel",
        human::time(limits.launch_floor_us)
    )
}

fn experiment(study: &Study) -> Vec<(&'static str, String)> {
    let experiment = &study.experiment;
    let rows = study.rows().collect_vec();
    let values = |axis: &String| human::list(distinct(&rows, axis).iter().map(human::value));
    let timings = || rows.iter().filter(|row| !row.point.on_cpu).filter_map(|row| row.point.timing.as_ref());
    let each = |setting: fn(&Timing) -> Option<String>| human::list(timings().filter_map(setting).unique());
    let clocks = timings().filter_map(|timing| timing.sm_clock_mhz).minmax().into_option();
    let clocks =
        clocks.map(|(low, high)| if low == high { format!("{low} MHz") } else { format!("{low} to {high} MHz") });
    let mut facts = vec![
        ("Axes", experiment.axes.iter().map(|axis| format!("`{axis}` {}", values(axis))).join("; ")),
        ("Inputs", experiment.inputs.iter().map(|(buffer, how)| format!("`{buffer}` {how}")).join("; ")),
        ("Seed", experiment.seed.to_string()),
        ("Checked against", experiment.checked_against.clone().unwrap_or_else(|| "nothing".to_owned())),
        ("Timer", each(|timing| Some(timing.timer.clone()))),
        ("Cache", each(|timing| Some(timing.cache.clone()))),
        ("Warm-up launches", each(|timing| Some(timing.warmup.to_string()))),
        ("Clock while timing", clocks.unwrap_or_default()),
        ("Throttling", each(|timing| timing.throttling.clone())),
    ];
    facts.extend(compilers(study).into_iter().map(|compiler| ("Compiler", compiler)));
    facts.extend(experiment.sources.iter().map(|(path, hash)| ("Source", format!("`{path}` {hash}"))));
    facts
}

/// Each compiler with the flags that all of its points share, and then those that only some have.
fn compilers(study: &Study) -> Vec<String> {
    let builds = study.rows().filter_map(|row| Some((row.point.code.as_ref()?, &row.point.variant)));
    let builds = builds.unique_by(|(code, variant)| (&code.compiler, &code.flags, *variant));
    let mut lines = Vec::new();
    for (compiler, builds) in
        builds.into_group_map_by(|(code, _)| &code.compiler).into_iter().sorted_by_key(|(name, _)| *name)
    {
        let is_shared = |flag: &&String| builds.iter().all(|(code, _)| code.flags.contains(flag));
        let shared = builds[0].0.flags.iter().filter(is_shared).collect_vec();
        let mut parts = vec![format!("{compiler} `{}`", shared.iter().join(" "))];
        for variant in builds.iter().map(|(_, variant)| *variant).unique() {
            let flags = builds.iter().filter(|(_, name)| *name == variant).flat_map(|(code, _)| &code.flags);
            let own = human::list(flags.filter(|flag| !shared.contains(flag)).unique().map(|flag| format!("`{flag}`")));
            parts.extend((!own.is_empty()).then(|| format!("points of `{variant}` add {own}")));
        }
        lines.push(parts.join("; "));
    }
    lines
}
