//! `warpsweep report` and `warpsweep compare`, as a user runs them.

use crate::common::warpsweep;
use crate::journals::{Folder, hostile, sweep};

/// The exit status, and all that was printed.
fn run(folder: &Folder, arguments: &[&str]) -> (i32, String) {
    let output = warpsweep(&folder.path).args(arguments).output().unwrap();
    (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[test]
fn report_takes_a_folder_or_its_journal() {
    let folder = Folder::saved(&sweep());
    let (status, printed) = run(&folder, &["report", "journal.jsonl"]);
    assert!(status == 0 && printed.ends_with("Report: report.html\n"), "{printed}");
    assert_eq!(folder.rows("results.csv").len(), 66);

    let summary: serde_json::Value = serde_json::from_str(&run(&folder, &["report", ".", "--json"]).1).unwrap();
    assert_eq!(summary["experiments"][0]["winners"][0]["variant"], "tuned");

    let (status, printed) = run(&folder, &["report", "charts"]);
    assert!(status == 2 && printed.contains("charts/journal.jsonl"), "{printed}");
}

#[test]
fn compare_fails_on_a_kernel_slowed_by_a_tenth() {
    let mut slowed = sweep();
    let samples = &mut slowed.points["pairs/tuned n=4000 d=16"].timing.as_mut().unwrap().samples_us;
    samples.iter_mut().for_each(|sample| *sample *= 1.1);
    let (old, new) = (Folder::saved(&sweep()), Folder::saved(&slowed));
    let old = old.path.to_str().unwrap();

    let (status, printed) = run(&new, &["compare", old, ".", "--markdown"]);
    assert!(
        printed.contains("| pairs/tuned n=4000 d=16 | slower | 128 µs | 141 µs | +10% | +8.9% to +11% |"),
        "{printed}"
    );
    assert_eq!((status, new.list("compare/*").len()), (1, 5));
    let first = &new.rows("compare/compare.csv")[0];
    assert_eq!([&first["outcome"], &first["fails"], &first["change_pct"]], ["slower", "true", "10.0"]);

    assert_eq!(run(&new, &["compare", old, ".", "--threshold", "15%"]).0, 0);
    assert_eq!(run(&new, &["compare", old, ".", "--threshold-us", "20"]).0, 0);
    assert_eq!(run(&new, &["compare", old, ".", "--threshold", "nan"]).0, 2);
    assert_eq!(run(&new, &["compare", "absent", "."]).0, 2);
}

#[test]
fn compare_keeps_hostile_names_as_text() {
    let (old, new) = (Folder::saved(&hostile()), Folder::saved(&sweep()));
    let (status, printed) = run(&new, &["compare", old.path.to_str().unwrap(), ".", "--out", "out"]);
    assert!(status == 1 && printed.contains("no point in common") && !printed.contains('\u{1b}'), "{printed}");
    for name in ["out/compare.md", "out/compare.html", "out/compare.svg"] {
        assert!(new.read(name).contains("&lt;") && !new.read(name).contains("<b>"), "{name}");
    }
}
