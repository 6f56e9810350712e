//! Mistakes in files and on the command line, and what a file expands to.

use itertools::Itertools;

use crate::{Folder, ROW_SUM, ROWS, rows};

fn names(folder: &Folder, line: &str) -> Vec<String> {
    let checked = folder.run_without_cuda(&format!("check --json {line}")).ends(0).json();
    let name = |point: &serde_json::Value| {
        let axes = point["axes"].as_object().unwrap().iter().sorted_by_key(|axis| axis.0);
        format!(
            "{} {}",
            point["variant"].as_str().unwrap(),
            axes.map(|(axis, value)| format!("{axis}={value}")).join(" ")
        )
    };
    checked["points"].as_array().unwrap().iter().map(name).collect()
}

#[test]
fn each_mistake_gets_its_line_and_a_suggestion_before_anything_runs() {
    for (old, new, line, words) in [
        ("kernel =", "kernal =", 16, "did you mean `kernel`?"),
        ("\"rows.cu\"", "\"row.cu\"", 15, "did you mean `rows.cu`?"),
        ("reference = \"plain\"", "reference = \"plane\"", 11, "did you mean `plain`?"),
        ("(n, block)", "(n, blok)", 17, "did you mean `block`?"),
        ("\"x\", \"n\"", "\"outt\", \"n\"", 19, "did you mean `out`?"),
        ("\"uniform\"", "\"unifrom\"", 7, "did you mean `uniform`?"),
        ("\"f32\"", "\"f23\"", 7, "did you mean `f32`?"),
        ("[[variant]]", "[variant]", 13, "double brackets"),
        ("[2, 16]", "['2']", 7, "the string `2`"),
        ("[2, 16]", "[]", 3, "this axis is empty"),
        ("[2, 16]", "[2, 2]", 3, "stands twice"),
        ("[2, 16]", "[2, 0]", 3, "this size is 0"),
        ("[2, 16]", "[-2]", 7, "this size is -2"),
        ("[2, 16]", "[2.5]", 7, "whole number"),
        ("[64, 128]", "[0]", 4, "the block size is 0"),
        ("[2, 16]", "[4611686018427387904]", 7, "overflows 64 bits"),
        ("ceil_div(n, block)", "n * n * n * n * n * n * n", 17, "overflows a 64-bit integer"),
        ("[2, 16]", "{ from = 1, to = 1000000000 }", 3, "limit of 1000000"),
        ("[1000, 4000]\nd = [2, 16]", "{ from = 1, to = 99999 }\nd = { from = 1, to = 9999 }", 2, "past the limit"),
        ("d = [2, 16]", "d = [2, 16]\nrank = [1]", 4, "a column of the results"),
        ("init = \"uniform\"", "std = 2", 7, "takes no `std`"),
        ("init = \"uniform\"", "low = 1, high = 1", 7, "must be greater"),
        ("[check]", "[measure]\ntimer = \"event\"\n[check]", 11, "did you mean `events`?"),
        ("[check]", "[[require]]\nthat = \"d < 9\"\nmessage = \"too wide\"\n[check]", 11, "too wide"),
        ("name = \"plain\"", "name = \"plain\"\nexpect = \"wrnog\"", 15, "did you mean `wrong`?"),
        ("grid = \"ceil_div(n, block)\"\n", "", 14, "needs a `grid`"),
        ("\"n\", \"d\"]\n", "[\"n\", \"d\"]]\n", 19, "i32(n)"),
    ] {
        let folder = rows();
        folder.edit("rows.toml", old, new);
        folder.run("rows.toml").ends(2).says(words).says(&format!("rows.toml:{line}"));
        assert!(!folder.path("reports").exists());
    }
}

#[test]
fn so_does_each_mistake_on_the_command_line() {
    let folder = rows();
    for (line, words) in [
        ("row.toml", "did you mean `rows.toml`?"),
        ("silhuette", "did you mean `silhouette`?"),
        ("rows.cu", "warpsweep init"),
        ("chek rows.toml", "'check'"),
        ("rows.toml --set n=1,000", "write 1000"),
        ("rows.toml --variant plian", "did you mean `plain`?"),
        ("rows.toml --set blok=1", "did you mean `block`?"),
        ("rows.toml --set n=abc", "whole number"),
        ("rows.toml --input out=a.csv", "unknown input buffer"),
        ("rows.toml --shard 4/4", "from 0 to N - 1"),
        ("rows.toml --resume", "there is no run"),
    ] {
        folder.run(line).ends(2).says(words);
    }
}

#[test]
fn a_variant_is_not_run_again_for_an_axis_that_it_does_not_use() {
    let folder = rows();
    let fixed = "[[variant]]\nname = 'fixed'\nsource = 'rows.cu'\nkernel = 'row_sum'\ngrid = 1\nblock = 32\nargs = ['out', 'x', 'n', 'd']";
    folder.write("rows.toml", format!("{ROWS}{fixed}"));
    assert_eq!(
        names(&folder, "rows.toml --set n=5 --set d=3"),
        ["plain block=64 d=3 n=5", "plain block=128 d=3 n=5", "fixed d=3 n=5"]
    );
}

#[test]
fn axes_may_be_ranges_or_advance_together() {
    let folder = rows();
    let axes = "'n, d' = [[1, 2], [3, 4]], block = { from = 32, to = 100, times = 2 }";
    folder.write("in/sweep.toml", format!("[[experiment]]\nworkload = '..\\rows.toml'\naxes = {{ {axes} }}"));
    assert_eq!(names(&folder, "in/sweep.toml").len(), 4);
    assert_eq!(names(&folder, "in/sweep.toml --set d=4"), ["plain block=32 d=4 n=3", "plain block=64 d=4 n=3"]);
}

#[test]
fn a_file_saved_on_windows_gives_the_same_points() {
    let folder = rows();
    let clean = names(&folder, "rows.toml");
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    folder.write("rows.cu", windows(ROW_SUM));
    for bytes in [windows(ROWS).into_bytes(), windows(ROWS).encode_utf16().flat_map(u16::to_le_bytes).collect()] {
        folder.write("rows.toml", bytes);
        assert_eq!(names(&folder, "rows.toml"), clean);
    }
}

#[test]
fn a_data_file_sets_the_axes_of_its_shape() {
    let folder =
        Folder::with(&[("p.csv", "x\n0\n1\n10\n"), ("l.csv", "label\na\na\nb\n"), ("short.csv", "label\na\nb\n")]);
    folder.write("s.toml", "[[experiment]]\nworkload = 'silhouette'\nvariants = ['cpu']");
    assert_eq!(names(&folder, "s.toml --input points=p.csv --input labels=l.csv"), ["cpu d=1 k=2 n=3"]);
    folder.run("s.toml --input points=p.csv --input labels=short.csv").ends(2).says("has n = 2");
    folder.run("s.toml --input points=p.csv --set n=4").ends(2).says("leave out --set n");
}
