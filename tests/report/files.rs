//! The tables and pages of a run's folder, and the summary in the terminal.

use std::fs;

use itertools::Itertools;
use polars::prelude::{DataType, ParquetReader, SerReader};
use warpsweep::journal::{Journal, Profile, Record};
use warpsweep::report;
use warpsweep::spec::RESERVED_COLUMNS;
use warpsweep::verdict::Verdict;

use crate::journals::{Folder, HOSTILE, add, give, hostile, int, start, sweep, text};

/// Some columns of the one row of `results.csv` that has these values.
fn cells(folder: &Folder, wanted: &[(&str, &str)], columns: &[&str]) -> String {
    let rows = folder.rows("results.csv");
    let row = rows.iter().filter(|row| wanted.iter().all(|(column, value)| row[*column] == *value));
    let row = row.exactly_one().ok().unwrap();
    columns.iter().map(|column| &row[*column]).join(",")
}

#[test]
fn rates_and_ranks_follow_from_the_samples() {
    let folder = Folder::reported(&sweep());
    let columns = ["block", "median_us", "rank", "speedup", "gb_per_s", "gflop_per_s", "pct_of_limit", "device"];
    let of = |variant| cells(&folder, &[("variant", variant), ("n", "1000"), ("d", "16")], &columns);
    assert_eq!(of("tuned"), ",8.0,1,2000.0,250.0,6000.0,10.0,Test card");
    assert_eq!(of("cpu"), ",16000.0,8,1.0,0.125,3.0,,Test CPU");
    assert_eq!(of("cheat"), ",1.6,,,,,,Test card");
    assert_eq!(of("broken"), ",,,,,,,Test card");
}

#[test]
fn parquet_has_the_rows_of_the_csv_and_keeps_the_types_of_empty_columns() {
    let mut journal = start("e", &[], &[]);
    give(add(&mut journal, "a", &[], 1.0), Verdict::Skipped);
    let folder = Folder::reported(&journal);
    let frame = ParquetReader::new(fs::File::open(folder.path.join("results.parquet")).unwrap()).finish().unwrap();
    assert_eq!(frame.get_column_names().iter().join(","), folder.read("results.csv").lines().next().unwrap());
    let types = ["median_us", "rank", "timer"].map(|name| frame.column(name).unwrap().dtype().clone());
    assert_eq!((frame.height(), types), (1, [DataType::Float64, DataType::Int64, DataType::String]));
}

#[test]
fn every_column_is_documented() {
    let manual = include_str!("../../docs/reports.md");
    assert_eq!(RESERVED_COLUMNS.iter().find(|column| !manual.contains(&format!("`{column}`"))), None);
}

#[test]
fn the_best_and_speedup_tables_have_each_variant_at_its_best() {
    let folder = Folder::reported(&sweep());
    let best = folder.rows("tables/pairs-best.csv");
    let first = best.iter().take(4).map(|row| format!("{} {}", row["variant"], row["block"])).join(",");
    assert_eq!((best.len(), first.as_str()), (24, "tuned ,tiled 256,plain 256,cpu "));
    let speedups = folder.read("tables/pairs-speedups.md");
    assert!(speedups.starts_with("| n | d | over | cpu | plain | tiled | tuned |"), "{speedups}");
    assert!(speedups.ends_with("| 10,000 | 16 | cpu | 1.00× | 100× | 500× | 2,000× |\n"), "{speedups}");
}

#[test]
fn a_cpu_variant_joins_the_group_of_each_cache_state() {
    let mut journal = start("e", &["cache"], &[]);
    add(&mut journal, "cpu", &[], 100.0);
    add(&mut journal, "a", &[("cache", text("cold"))], 10.0);
    add(&mut journal, "a", &[("cache", text("warm"))], 5.0);
    let rows = Folder::reported(&journal).rows("results.csv");
    assert_eq!(rows.iter().map(|row| format!("{} {}", row["rank"], row["speedup"])).join(","), "2 1.0,1 10.0,1 20.0");
}

#[test]
fn a_profile_adds_its_columns() {
    let mut journal = start("e", &["n"], &[]);
    let point = add(&mut journal, "a", &[("n", int(1))], 10.0).name();
    journal.apply(Record::Profile(Profile { point, columns: [("nsys_median_us".to_owned(), 10.5)].into() }));
    assert_eq!(cells(&Folder::reported(&journal), &[], &["nsys_median_us"]), "10.5");
}

#[test]
fn the_page_opens_with_the_winner_and_ends_with_the_method() {
    let page = Folder::reported(&sweep()).read("report.md");
    let parts = [
        "At n = 10,000, d = 16, `tuned` is fastest at 800 µs",
        "4.00× as fast as `tiled` (95% interval 3.96× to 4.04×)",
        "checked against `plain`",
        "charts/pairs-ladder.svg",
        "### Results",
        "512 bytes a thread. Index per-thread arrays",
        "| broken | crashed | yes | 6 |",
        "warpsweep 'my sweep.toml'",
        "NVRTC 13.0",
    ];
    assert!(parts.map(|part| page.find(part).expect(part)).is_sorted());
}

#[test]
fn the_headline_is_not_the_small_size_at_which_everything_runs_and_is_right() {
    let mut journal = start("e", &["n", "data"], &[]);
    for (n, cpu, racy) in [(10, Verdict::Ok, Verdict::Ok), (1000, Verdict::Skipped, Verdict::OutOfBounds)] {
        for (variant, verdict) in [("cpu", cpu), ("racy", racy), ("a", Verdict::Ok)] {
            give(add(&mut journal, variant, &[("n", int(n)), ("data", text("uniform"))], 5.0), verdict);
        }
    }
    let page = Folder::reported(&journal).read("report.md");
    assert!(page.contains("At n = 1000, `a` takes") && page.contains("Throughout, data = uniform."), "{page}");
}

#[test]
fn a_tie_and_an_unchecked_winner_are_called_so() {
    let mut journal = start("e", &[], &[]);
    for (variant, time) in [("a", 100.0), ("b", 100.5)] {
        give(add(&mut journal, variant, &[], time), Verdict::Unchecked);
    }
    let sentence = report::summary_json(&journal)["experiments"][0]["summary"].to_string();
    assert!(sentence.contains("`a` and `b` tie for fastest") && sentence.contains("not checked"), "{sentence}");
}

#[test]
fn the_summary_says_first_that_there_was_no_gpu_and_shows_surprises() {
    let mut journal = start("e", &[], &[]);
    journal.runs[0].no_gpu = Some("no driver".to_owned());
    add(&mut journal, "cpu", &[], 5.0);
    let point = add(&mut journal, "a", &[], 1.0);
    give(point, Verdict::CompileFailed);
    (point.surprise, point.detail) = (true, "a.cu(3): expected a \";\"".to_owned());
    let summary = report::summary(&journal);
    assert!(summary.starts_with("No GPU was used: no driver."), "{summary}");
    assert!(summary.contains("e/a: compile_failed\n      a.cu(3): expected a \";\""), "{summary}");
}

#[test]
fn a_run_with_no_points_has_a_report() {
    let mut journal = start("e", &["n"], &[]);
    journal.runs[0].points = 5;
    let folder = Folder::reported(&journal);
    assert!(folder.read("report.md").contains("it has 0 of 5 points"));
    assert!(folder.rows("results.csv").is_empty());
}

#[test]
fn a_rebuild_from_the_stored_journal_gives_the_same_bytes() {
    let folder = Folder::reported(&sweep());
    let contents = || folder.list("**/*").iter().map(|name| fs::read(folder.path.join(name)).unwrap()).collect_vec();
    let before = contents();
    fs::remove_dir_all(folder.path.join("charts")).unwrap();
    report::write(&Journal::read(&folder.path).unwrap(), &folder.path).unwrap();
    assert!(before == contents());
}

#[test]
fn a_rebuild_removes_only_its_own_leftovers() {
    let mut journal = sweep();
    let folder = Folder::reported(&journal);
    fs::write(folder.path.join("charts/mine.svg"), "").unwrap();
    journal.points.retain(|_, point| point.axes["d"] == int(2));
    report::write(&journal, &folder.path).unwrap();
    assert!(folder.list("charts/*by-d*").is_empty());
    assert_eq!(folder.list("charts/mine*"), ["charts/mine.svg"]);
}

#[test]
fn hostile_names_stay_text_and_steer_no_path() {
    let journal = hostile();
    let folder = Folder::reported(&journal);
    assert_eq!(fs::read_dir(folder.outer.path()).unwrap().count(), 1);
    assert!(folder.list("charts/*.svg").contains(&"charts/____b_x__b_-time-by-_n.svg".to_owned()));
    for name in ["**/*.svg", "**/*.md", "*.html"].iter().flat_map(|pattern| folder.list(pattern)) {
        let page = folder.read(&name);
        assert!(!page.contains("<script>alert") && !page.contains("<b>") && !page.contains('\u{1b}'), "{name}");
    }
    assert!(!report::summary(&journal).contains('\u{1b}'));

    let table = folder.read("tables/____b_x__b_-best.md");
    assert!(table.lines().map(|line| line.replace("\\|", "").matches('|').count()).all_equal());
    for name in folder.list("**/*.csv") {
        assert!(
            !folder.rows(&name).iter().flatten().any(|(name, cell)| name.starts_with('=') || cell.starts_with('='))
        );
    }
    let variants = folder.rows("results.csv").into_iter().map(|row| row["variant"].clone()).unique().collect_vec();
    assert_eq!(variants, HOSTILE.map(|name| name.replace("=SUM", "'=SUM")));
}
