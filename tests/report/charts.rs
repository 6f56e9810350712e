//! Which charts are drawn, and what they say.

use itertools::{Itertools, iproduct};
use proptest::prelude::*;
use regex::Regex;
use warpsweep::journal::{Journal, Work};
use warpsweep::value::Value;
use warpsweep::verdict::Verdict;

use crate::journals::{Folder, add, give, int, start, sweep, text, timers};

fn found(pattern: &str, svg: &str) -> Vec<String> {
    Regex::new(pattern).unwrap().captures_iter(svg).map(|found| found[1].to_owned()).collect()
}

fn texts(svg: &str) -> Vec<String> {
    found(r"<text[^>]*>\s*([^<]*?)\s*</text>", svg)
}

fn chart_names(folder: &Folder) -> String {
    folder.list("charts/*.svg").iter().map(|path| &path["charts/".len()..path.len() - ".svg".len()]).join(" ")
}

fn own_chart(mut journal: Journal, table: &str) -> Folder {
    journal.experiments[0].charts.push(toml::from_str(table).unwrap());
    Folder::reported(&journal)
}

#[test]
fn the_axes_that_vary_choose_the_charts() {
    let folder = Folder::reported(&sweep());
    let kinds = ["distribution", "heat-map", "ladder", "roofline", "time-by-block", "time-by-d", "time-by-n"];
    assert_eq!(chart_names(&folder), kinds.map(|kind| format!("pairs-{kind}")).join(" "));
    for kind in kinds {
        assert!(folder.read("report.md").contains(&format!("(charts/pairs-{kind}.svg)")));
        let png = std::fs::File::open(folder.path.join(format!("charts/pairs-{kind}.png"))).unwrap();
        assert_eq!(png::Decoder::new(png).read_info().unwrap().info().width, 1600);
    }
}

#[test]
fn axes_that_advance_together_share_a_chart_that_names_both() {
    let mut journal = start("zip", &["n", "d"], &[]);
    for (n, d) in [(100, 7), (10, 30)] {
        add(&mut journal, "plain", &[("n", int(n)), ("d", int(d))], 5.0);
    }
    let folder = Folder::reported(&journal);
    assert_eq!(chart_names(&folder), "zip-distribution zip-time-by-n");
    assert!(folder.read("charts/zip-time-by-n.svg").contains("In step with n, d is 30 and 7."));
}

#[test]
fn a_chart_holds_the_other_axes_where_its_own_varies() {
    let mut journal = start("cross", &["n", "data"], &[]);
    for (n, data, variant) in iproduct!([10, 100], ["even", "tight"], ["plain", "tuned"]) {
        if n == 10 || data == "even" {
            add(&mut journal, variant, &[("n", int(n)), ("data", text(data))], 5.0);
        }
    }
    let shown = texts(&Folder::reported(&journal).read("charts/cross-time-by-data.svg")).join("|");
    assert!(shown.contains("n = 10 ·") && shown.contains("tight"), "{shown}");
}

#[test]
fn a_ladder_has_each_variant_at_its_best_and_no_speedup_for_a_fault() {
    let shown = texts(&Folder::reported(&sweep()).read("charts/pairs-ladder.svg")).join("|");
    assert!(shown.contains("tuned|2,000×|800 µs|10%|tiled|block = 256|500×|3.20 ms|"), "{shown}");
    assert!(shown.contains("|cheat|160 µs|wrong, so not ranked|broken|crashed, so not ranked|"), "{shown}");
}

#[test]
fn a_longer_bar_is_faster_even_below_the_baseline() {
    let mut journal = start("slow", &[], &[]);
    for (variant, median_us) in [("plain", 10.0), ("tuned", 5.0), ("cpu", 10_000.0)] {
        add(&mut journal, variant, &[], median_us);
    }
    let svg = Folder::reported(&journal).read("charts/slow-ladder.svg");
    assert!(svg.contains("speed-up over plain"));
    let widths = found(r#"<rect [^>]*width="(\d+)" height="[23]\d""#, &svg);
    let widths = widths.iter().map(|width| width.parse::<u32>().unwrap()).collect_vec();
    assert!(matches!(widths[..], [tuned, plain, cpu] if tuned > plain && plain > cpu), "{widths:?}");
}

#[test]
fn timers_stand_side_by_side_at_the_smallest_size() {
    let folder = Folder::reported(&timers());
    let shown = texts(&folder.read("charts/timing-timers.svg")).join("|");
    assert!(
        shown.contains("n = 10 ·") && shown.contains("cache = warm|host_sync|9.90 µs|9.90 µs|events|4.90 µs"),
        "{shown}"
    );
    assert!(texts(&folder.read("charts/timing-timers-by-n.svg")).contains(&"host_sync".to_owned()));
    assert!(folder.read("charts/timing-ladder.svg").contains("Tied: borrow and move."));
}

#[test]
fn a_line_breaks_where_its_variant_is_wrong() {
    let mut journal = start("e", &["n"], &[]);
    for n in 1..=5 {
        give(add(&mut journal, "a", &[("n", int(n))], n as f64), if n == 3 { Verdict::Wrong } else { Verdict::Ok });
    }
    let svg = Folder::reported(&journal).read("charts/e-time-by-n.svg");
    assert!(texts(&svg).contains(&"a (wrong)".to_owned()));
    let lines = found(r##"stroke="#0072B2" stroke-width="4" points="([^"]*)""##, &svg);
    assert!(lines.len() >= 2 && lines.iter().all(|points| points.split_whitespace().count() == 2), "{lines:?}");
}

#[test]
fn a_variant_keeps_its_colour_in_another_experiment() {
    let (mut journal, mut other) = (start("first", &[], &[]), start("second", &[], &[]));
    for (journal, variants) in [(&mut journal, ["a", "b", "tuned"]), (&mut other, ["tuned", "c", "d"])] {
        for variant in variants {
            add(journal, variant, &[], if variant == "tuned" { 1.0 } else { 3.0 });
        }
    }
    journal.experiments.extend(other.experiments);
    journal.points.extend(other.points);
    let folder = Folder::reported(&journal);
    let [first, second] = ["first", "second"].map(|name| {
        let fills = found(r#"<rect[^>]* fill="([^"]*)""#, &folder.read(&format!("charts/{name}-ladder.svg")));
        fills
            .into_iter()
            .filter(|fill| !["#FFFFFF", "#E3E6EA", "#59636E", "#1F2328"].contains(&fill.as_str()))
            .collect_vec()
    });
    assert_eq!(first[0], second[0]);
    assert!(first.len() == 3 && first.iter().all_unique() && second.iter().all_unique());
}

#[test]
fn a_chart_table_chooses_what_is_drawn() {
    let table = "title = 'Mine'\nx = 'block'\ny = 'gb_per_s'\nfacet = 'd'\nsize = [900, 500]\n\
                 filter = { n = 4000, variant = ['plain', 'tiled'] }";
    let svg = own_chart(sweep(), table).read("charts/pairs-chart-1.svg");
    assert!(svg.starts_with(r#"<svg width="900" height="500""#));
    let shown = texts(&svg);
    for expected in ["Mine", "d = 2", "d = 16", "plain", "tiled", "1024"] {
        assert!(shown.iter().any(|text| text == expected), "{expected} in {shown:?}");
    }
    assert!(shown[1].starts_with("n = 4000") && svg.contains("GB/s") && !svg.contains("tuned"));
}

#[test]
fn a_chart_with_nothing_to_show_says_so() {
    let folder = own_chart(sweep(), "filter = { n = 7 }");
    assert!(folder.read("report.md").contains("Chart 1 has nothing to show"));
    assert!(folder.list("charts/*chart-1*").is_empty());
}

#[test]
fn axes_that_advance_together_make_one_line() {
    let mut journal = start("e", &["rows", "columns"], &[]);
    for size in [10, 100, 1000] {
        add(&mut journal, "a", &[("rows", int(size)), ("columns", int(2 * size))], size as f64);
    }
    let shown = texts(&Folder::reported(&journal).read("charts/e-time-by-rows.svg"));
    assert!(["10", "100", "1000"].iter().all(|tick| shown.contains(&(*tick).to_owned())), "{shown:?}");
}

#[test]
fn a_dense_line_is_thinned_and_keeps_its_spike() {
    let mut journal = start("e", &["n"], &[]);
    for n in 0..5000 {
        add(&mut journal, "a", &[("n", int(n))], if n == 1234 { 20.0 } else { 10.0 });
    }
    let svg = Folder::reported(&journal).read("charts/e-time-by-n.svg");
    let heights = found(r",(\d+) ", &found(r#"stroke-width="4" points="([^"]*)""#, &svg)[0]);
    assert!(heights.len() < 800);
    assert_eq!(heights.iter().dedup().count(), 3);
}

fn odd_values() -> impl Strategy<Value = Vec<Value>> {
    let numbers = [0, 1, -5, i64::MAX, i64::MIN].map(int).into_iter().chain([1e-300, 0.5, 1e300].map(Value::Float));
    let all = numbers.chain([text(""), text("a"), Value::Bool(true)]).collect_vec();
    proptest::sample::subsequence(all, 1..4)
}

fn any_chart() -> impl Strategy<Value = String> {
    let kind = proptest::sample::select(&["lines", "ladder", "heat_map", "roofline", "distribution", "timers"]);
    let column = || proptest::sample::select(&["n", "block", "variant", "speedup", "max_error", "bank_conflicts"]);
    let keys = proptest::sample::subsequence(&["x", "y", "series", "facet"], 0..=4);
    (kind, keys, [column(), column(), column(), column()]).prop_map(|(kind, keys, columns)| {
        let keys = keys.iter().zip(columns).map(|(key, column)| format!("{key} = '{column}'")).join("\n");
        format!("kind = '{kind}'\nsize = [480, 240]\n{keys}")
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn odd_values_stay_inside_any_chart(
        sizes in odd_values(),
        blocks in odd_values(),
        times in proptest::collection::vec(proptest::sample::select(&[0.0, 1e-3, 1.0, 1.0, 1e9]), 18),
        verdicts in proptest::collection::vec(proptest::sample::select(&[Verdict::Ok, Verdict::Ok, Verdict::Wrong, Verdict::Crashed, Verdict::Skipped]), 18),
        table in any_chart(),
    ) {
        let mut journal = start("e", &["n"], &["block"]);
        for (index, (n, block, variant)) in iproduct!(sizes, blocks, ["a", "b"]).enumerate() {
            let point = add(&mut journal, variant, &[("n", n), ("block", block)], times[index]);
            point.work = Work { bytes: Some(times[0]), flops: Some(times[1]), special: None };
            give(point, verdicts[index]);
        }
        let folder = own_chart(journal, &table);
        for path in folder.list("charts/*.svg") {
            let svg = folder.read(&path);
            prop_assert!(!texts(&svg).iter().any(|text| text.contains("NaN") || text.contains("inf")), "{path}");
            let places = found(r#" c?[xy]="([^"]*)""#, &svg);
            prop_assert!(places.iter().all(|place| (0..20_000).contains(&place.parse::<i32>().unwrap())), "{path}");
        }
    }
}
