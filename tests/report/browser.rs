//! `report.html` in Chromium.

use serde_json::{Value, json};
use warpsweep::journal::Journal;

use crate::common::have;
use crate::journals::{Folder, crowded, hostile, sweep, timers};

/// What `probe`, a function of `probes.js`, returns for each journal's page at each width.
fn in_browser(journals: &[Journal], widths: &[u32], probe: &str) -> Option<Vec<Value>> {
    let names = ["chromium", "chromium-browser", "google-chrome"];
    let browser = names.into_iter().find_map(|name| which::which(name).ok());
    if !have("Chromium", browser.is_some()) {
        return None;
    }
    let pages: Vec<_> = journals.iter().map(|journal| Folder::reported(journal).read("report.html")).collect();
    let arguments = json!([pages, widths]).to_string().replace('<', "\\u003c");
    let harness = format!(
        "<meta charset=utf-8><body><script>{}\nprobeAll({probe}, ...{arguments})</script>",
        include_str!("probes.js")
    );
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("harness.html"), harness).unwrap();
    let output = assert_cmd::Command::new(browser?)
        .args(["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking", "--dump-dom"])
        .arg(format!("--user-data-dir={}", folder.path().join("profile").display()))
        .arg(format!("file://{}", folder.path().join("harness.html").display()))
        .timeout(std::time::Duration::from_secs(120))
        .unwrap();
    let page = String::from_utf8(output.stdout).unwrap();
    let results = page.rsplit_once("<script type=\"application/json\">").expect("the probe ended").1;
    Some(serde_json::from_str(results.split_once("</script>").unwrap().0).unwrap())
}

#[test]
fn tables_sort_and_filter() {
    let Some(results) = in_browser(&[sweep()], &[1200], "sortAndFilter") else { return };
    let expected = json!({
        // By value, whatever the unit.
        "rising": ["0.200 µs", "1.60 s"],
        "falling": ["1.60 s", "0.200 µs"],
        // Empty cells stay last.
        "blocks": ["1024", ""],
        "words": ["tiled"],
        "wholeCell": ["1,000"],
        "count": "20 of 60 rows",
        "withComma": ["10,000"],
        "cleared": 60,
    });
    assert_eq!(results, [expected]);
}

#[test]
fn no_text_is_clipped_or_overlaps_on_a_desktop_or_a_phone() {
    let mut faceted = sweep();
    for kind in ["lines", "ladder", "heat_map", "roofline", "distribution"] {
        let table = format!("kind = '{kind}'\nfacet = 'd'\nsize = [480, 240]");
        faceted.experiments[0].charts.push(toml::from_str(&table).unwrap());
    }
    let Some(results) = in_browser(&[faceted, timers(), crowded(), hostile()], &[1200, 360], "layout") else { return };
    assert_eq!(results.len(), 8);
    for result in results {
        assert_eq!(result["faults"], json!([]));
        assert!(result["labels"].as_u64().unwrap() > 50);
    }
}
