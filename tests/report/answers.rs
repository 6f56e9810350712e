//! The `answer` template language.

use warpsweep::journal::Journal;
use warpsweep::report::{check_answer, summary_json};
use warpsweep::verdict::Verdict;

use crate::journals::{give, sweep};

/// The paragraphs, joined by ` ¶ `.
fn answer(template: &str) -> String {
    answer_from(sweep(), template)
}

fn answer_from(mut journal: Journal, template: &str) -> String {
    check_answer(template).unwrap();
    journal.experiments[0].answer = Some(template.to_owned());
    let paragraphs: Vec<String> =
        serde_json::from_value(summary_json(&journal)["experiments"][0]["answer"].take()).unwrap();
    paragraphs.join(" ¶ ")
}

#[test]
fn rows_are_found_and_put_into_words() {
    for (template, expected) in [
        (
            "{% set t = best('tiled') %}{{ t | time }}, {{ t.config }} at {{ t.at }}",
            "3.20 ms, block = 256 at n = 10,000, d = 16",
        ),
        ("{{ best('plain', n=1000, block=64) | time }}", "240 µs"),
        ("{{ best().variant }} {{ best('cheat').verdict }} {{ headline.n | number }}", "tuned wrong 10,000"),
        (
            "{{ versus(best('plain'), best('tiled')) }}, {{ ratio(best('cpu'), best()) | times }}",
            "5.00× slower than, 2,000×",
        ),
        ("{% if tie(best(), best('tuned')) and beats(best(), best('cpu')) %}yes{% endif %}", "yes"),
        ("{{ values('n') | join(' ') }}; {{ rows('broken', d=2) | length }}", "1000 4000 10000; 3"),
        (
            "{{ best().pct_of_limit | percent }} of {{ card.name }}\n\n\n{{ 4096 | bytes }}",
            "10% of Test card ¶ 4.00 KiB",
        ),
        ("{% if best('absent') or best().bank_conflicts is defined %}yes{% else %}no{% endif %}", "no"),
    ] {
        assert_eq!(answer(template), expected);
    }
}

#[test]
fn what_the_run_lacks_ends_the_answer_and_is_named() {
    assert_eq!(
        answer("First.\n\nThen {{ best('broken') | time }}.\n\nLast."),
        "First. ¶ The rest of the answer needs a time for `broken`, which this run does not have."
    );
    assert!(
        answer("{{ (rows('tuned', d=3) | first).at }}").starts_with("The answer needs a point of `tuned` at d = 3,")
    );
    assert!(answer("{{ 2 * best().bank_conflicts }}").starts_with("The answer needs `bank_conflicts` for `tuned`"));
}

#[test]
fn with_no_gpu_the_answer_asks_for_one() {
    let mut journal = sweep();
    journal.cards.clear();
    journal.points.values_mut().filter(|point| !point.on_cpu).for_each(|point| give(point, Verdict::Skipped));
    assert_eq!(
        answer_from(journal, "{{ best('tuned') | time }}"),
        "The answer needs a GPU, which this run does not have."
    );
}

#[test]
fn mistakes_are_named() {
    assert!(check_answer("{{ bset('a') }}").unwrap_err().contains("did you mean `best`?"));
    assert!(check_answer("{% if %}").unwrap_err().contains("syntax error"));
    assert!(answer("{{ best().meridian_us }}").contains("did you mean `median_us`?"));
    assert!(answer("{{ best(blok=1) }}").contains("did you mean `block`?"));
}

#[test]
fn a_template_that_runs_on_is_stopped() {
    let endless = "{% for a in range(9999) %}{% for b in range(9999) %}{% endfor %}{% endfor %}";
    assert!(answer(endless).contains("its template failed"));
}
