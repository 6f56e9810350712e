//! Made-up journals, and the report of one.

use std::path::PathBuf;

use itertools::{Itertools, iproduct};
use tempfile::TempDir;
use warpsweep::journal::*;
use warpsweep::value::Value;
use warpsweep::verdict::{Finding, FindingKind, Verdict};

pub const HOSTILE: [&str; 5] =
    ["<script>alert(1)</script>", "a|b \"c\" 'd'", "../../up", "=SUM(A1)", "\u{1b}[31m&amp;"];

/// A run of one experiment, whose points are still to be added.
pub fn start(name: &str, group_axes: &[&str], tuning_axes: &[&str]) -> Journal {
    let names = |axes: &[&str]| axes.iter().map(|axis| (*axis).to_owned()).collect_vec();
    let limits = Limits {
        fill_gb_per_s: 3000.0,
        read_gb_per_s: 2900.0,
        copy_gb_per_s: 2800.0,
        gflop_per_s: 60_000.0,
        gspecial_per_s: 4000.0,
        launch_floor_us: 0.8,
    };
    let mut journal = Journal::default();
    journal.apply(Record::Run(Run {
        format: FORMAT,
        title: "A made-up run".to_owned(),
        command: names(&["warpsweep", "my sweep.toml"]),
        cpu: "Test CPU".to_owned(),
        ..Run::default()
    }));
    let card = Card { name: "Test card".to_owned(), uuid: "GPU-0".to_owned(), limits: Some(limits), ..Card::default() };
    journal.apply(Record::Card(card));
    journal.apply(Record::Experiment(Experiment {
        name: name.to_owned(),
        title: name.to_owned(),
        axes: names(&[group_axes, tuning_axes].concat()),
        group_axes: names(group_axes),
        checked_against: Some("`plain`".to_owned()),
        ..Experiment::default()
    }));
    journal
}

/// Adds an `ok` point whose 21 samples lie evenly within 1% of `median_us`. A variant named `cpu` is on the CPU.
pub fn add<'j>(journal: &'j mut Journal, variant: &str, axes: &[(&str, Value)], median_us: f64) -> &'j mut Point {
    let experiment = &mut journal.experiments[0];
    if !experiment.variants.iter().any(|name| name == variant) {
        experiment.variants.push(variant.to_owned());
    }
    let on_cpu = variant == "cpu";
    let swept = |setting| axes.iter().find(|(axis, _)| *axis == setting).map(|(_, value)| value.to_string());
    let point = Point {
        order: journal.points.len(),
        experiment: experiment.name.clone(),
        variant: variant.to_owned(),
        axes: axes.iter().map(|(axis, value)| ((*axis).to_owned(), value.clone())).collect(),
        on_cpu,
        fingerprint: String::new(),
        verdict: Verdict::Ok,
        detail: String::new(),
        surprise: false,
        findings: Vec::new(),
        card: Some("GPU-0".to_owned()),
        timing: Some(Timing {
            timer: swept("timer").unwrap_or_else(|| if on_cpu { "cpu" } else { "cupti" }.to_owned()),
            tick_us: 0.001,
            cache: swept("cache").unwrap_or_else(|| "cold".to_owned()),
            warmup: 1,
            samples_us: (-10..=10).map(|step| median_us * (1.0 + f64::from(step) / 1000.0)).collect(),
            ..Timing::default()
        }),
        work: Work::default(),
        max_error: Some(0.0),
        code: (!on_cpu).then(|| Code { compiler: "NVRTC 13.0".to_owned(), registers: 32, ..Code::default() }),
    };
    journal.points.entry(point.name()).or_insert(point)
}

pub fn give(point: &mut Point, verdict: Verdict) {
    point.verdict = verdict;
    point.timing = point.timing.take().filter(|_| verdict.is_timed());
}

pub fn int(value: i64) -> Value {
    Value::Int(value)
}

pub fn text(value: &str) -> Value {
    Value::Text(value.to_owned())
}

/// With w = n² d / 10⁶ µs: `cpu` takes 1,000 w, `plain` 10 w and `tuned` 0.5 w; `tiled` 2 w at its best block, 256.
/// `cheat` is wrong and takes 0.1 w, `dead` is dead code, and `broken` crashes.
pub fn sweep() -> Journal {
    let mut journal = start("pairs", &["n", "d"], &["block"]);
    for (n, d) in iproduct!([1000, 4000, 10_000], [2, 16]) {
        let w = (n * n * d) as f64 / 1e6;
        let size = [("n", int(n)), ("d", int(d))];
        add(&mut journal, "cpu", &size, 1000.0 * w);
        for (block, penalty) in [(64, 1.5), (256, 1.0), (1024, 1.2)] {
            let axes = [&size[..], &[("block", int(block))]].concat();
            let finding = Finding { kind: FindingKind::LocalMemory, figure: "512 bytes a thread".to_owned() };
            add(&mut journal, "plain", &axes, 10.0 * w * penalty).findings.push(finding);
            add(&mut journal, "tiled", &axes, 2.0 * w * penalty * penalty);
        }
        add(&mut journal, "tuned", &size, 0.5 * w);
        give(add(&mut journal, "cheat", &size, 0.1 * w), Verdict::Wrong);
        give(add(&mut journal, "dead", &size, 0.9), Verdict::DeadCode);
        give(add(&mut journal, "broken", &size, 1.0), Verdict::Crashed);
    }
    for point in journal.points.values_mut() {
        let [n, d] = ["n", "d"].map(|axis| point.axes[axis].as_f64().unwrap());
        point.work = Work { bytes: Some(2.0 * n * n), flops: Some(3.0 * n * n * d), special: None };
    }
    journal
}

pub fn timers() -> Journal {
    let mut journal = start("timing", &["n", "timer", "cache"], &[]);
    let overheads = [("host_sync", 9.0), ("events", 4.0), ("graph", 0.6), ("cupti", 0.0)];
    for (n, (timer, overhead), (cache, miss), variant) in
        iproduct!([10, 1000, 10_000], overheads, [("cold", 0.7), ("warm", 0.0)], ["borrow", "move"])
    {
        let axes = [("n", int(n)), ("timer", text(timer)), ("cache", text(cache))];
        add(&mut journal, variant, &axes, 0.9 + miss + overhead + (n * n) as f64 / 4e5);
    }
    journal
}

/// Fifteen variants with long names, over an axis of many values and one of long texts.
pub fn crowded() -> Journal {
    let mut journal = start(
        "An experiment with a title that is far too long to stand on one line of any chart",
        &["n", "layout"],
        &["block"],
    );
    let layouts = ["array_of_structures_padded", "structure_of_arrays_padded", "tiles"];
    for (index, power, layout, block) in iproduct!(0..15, 10..28, 0..3, [32, 64, 96, 128]) {
        let name = format!("warp_specialised_double_buffered_swizzled_stage_{index}");
        let axes = [("n", int(1 << power)), ("layout", text(layouts[layout])), ("block", int(block))];
        let rate = 1e5 / f64::from(1 + index) / (1.0 + layout as f64 + 32.0 / block as f64);
        add(&mut journal, &name, &axes, 1.0 + f64::from(1 << power) / rate);
    }
    journal
}

/// Every text that a user chooses is one that some format would read as markup.
pub fn hostile() -> Journal {
    let mut journal = start("../<b>x</b>", &["=n"], &["mode"]);
    for (index, (variant, n, mode)) in iproduct!(HOSTILE, [1, 2], HOSTILE).enumerate() {
        add(&mut journal, variant, &[("=n", int(n)), ("mode", text(mode))], 5.0 + index as f64).detail =
            mode.to_owned();
    }
    let all = HOSTILE.join(" ");
    let experiment = &mut journal.experiments[0];
    (experiment.title, experiment.question, experiment.answer) = (all.clone(), Some(all.clone()), Some(all.clone()));
    (journal.cards[0].name, journal.runs[0].title) = (all.clone(), all);
    journal
}

/// A run's folder, inside an otherwise empty one.
pub struct Folder {
    pub outer: TempDir,
    pub path: PathBuf,
}

impl Folder {
    /// Holds only the journal.
    pub fn saved(journal: &Journal) -> Self {
        let outer = tempfile::tempdir().unwrap();
        let path = outer.path().join("run");
        let mut writer = Writer::create(&path).unwrap();
        let runs = journal.runs.iter().cloned().map(Record::Run);
        let cards = journal.cards.values().cloned().map(Record::Card);
        let experiments = journal.experiments.values().cloned().map(Record::Experiment);
        let points = journal.points.values().cloned().map(Box::new).map(Record::Point);
        runs.chain(cards).chain(experiments).chain(points).for_each(|record| writer.append(&record).unwrap());
        Self { outer, path }
    }

    pub fn reported(journal: &Journal) -> Self {
        let folder = Self::saved(journal);
        warpsweep::report::write(journal, &folder.path).unwrap();
        folder
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path.join(name)).unwrap()
    }

    /// The names of the files that match a glob.
    pub fn list(&self, pattern: &str) -> Vec<String> {
        let paths = glob::glob(self.path.join(pattern).to_str().unwrap()).unwrap().map(Result::unwrap);
        let files = paths.filter(|path| path.is_file());
        files.map(|path| path.strip_prefix(&self.path).unwrap().display().to_string()).collect()
    }

    /// The rows of a CSV file, by column name.
    pub fn rows(&self, name: &str) -> Vec<std::collections::HashMap<String, String>> {
        csv::Reader::from_path(self.path.join(name)).unwrap().deserialize().map(Result::unwrap).collect()
    }
}
