//! What `check` finds with real compilers.

use itertools::Itertools;
use serde_json::Value;
use warpsweep::toolkit::Tool;

use crate::{Folder, ROW_SUM, have, repository, rows};

fn first(folder: &Folder, status: i32) -> Value {
    folder.run("check rows.toml --json --set n=1000 --set d=2 --set block=64").ends(status).json()["points"][0].clone()
}

fn check_in_repository(arguments: &str) -> Value {
    let mut command = Folder::with(&[]).command(&format!("check --json {arguments}"));
    crate::Ran::from(command.current_dir(repository()).output().unwrap()).ends(0).json()
}

fn detail(folder: &Folder) -> String {
    first(folder, 1)["detail"].as_str().unwrap().to_owned()
}

#[test]
fn dead_code_is_found_from_the_code_and_only_there() {
    if !have(Tool::Nvrtc) {
        return;
    }
    let checked = check_in_repository("experiments/faults.toml");
    let points = checked["points"].as_array().unwrap();
    let with = |test: fn(&Value) -> bool| {
        points.iter().filter(|point| test(point)).map(|point| point["variant"].as_str().unwrap()).join(" ")
    };
    assert_eq!(
        with(|point| point["verdict"] == "dead_code"),
        "no_store constant_stored kept_in_shared kept_in_local kept_through_a_call only_cleared cleared"
    );
    assert_eq!(
        with(|point| point["verdict"].is_null() && point["findings"].to_string().contains("work_missing")),
        "result_dropped"
    );
}

#[test]
fn static_findings_have_their_figures() {
    if !have(Tool::Nvrtc) {
        return;
    }
    let folder = rows();
    folder.edit("rows.cu", "= sum;", "= sinf(sum);");
    assert!(!first(&folder, 0)["findings"].to_string().contains("fp64"));
    folder.edit(
        "rows.cu",
        "if (row < n) out[row] = sinf(sum);",
        "float t[64]; for (int i = 0; i < d; ++i) t[i] = sum * i; out[row] = t[n] * 0.1;",
    );
    let findings = first(&folder, 0)["findings"].to_string();
    assert!(findings.contains("256 bytes a thread") && findings.contains("fp64_in_fp32"), "{findings}");
}

#[test]
fn arguments_are_checked_in_count_size_and_kind() {
    if !have(Tool::Nvrtc) {
        return;
    }
    for (old, new, words) in [
        ("\"n\", \"d\"]\n", "\"n\"]\n", "takes 4 argument(s)"),
        ("\"x\", \"n\"", "\"n\", \"x\"", "argument 2 of `row_sum` is a pointer to f32, and is given the number 1000"),
        ("\"x\", \"n\"", "\"x\", \"x\"", "argument 3 of `row_sum` is i32, and is given the f32 buffer `x`"),
        ("\"x\", \"n\"", "\"x\", \"n << 30\"", "does not fit"),
        ("\"x\", \"n\"", "\"x\", 0.5", "does not fit"),
        ("\"x\", \"n\"", "\"x\", [\"i32(n)\"]", "a struct of 4 bytes"),
        ("\"f32\"", "\"f64\"", "is given the f64 buffer `x`"),
        ("\"f32\"", "\"i32\"", "is given the i32 buffer `x`"),
    ] {
        let folder = rows();
        folder.edit("rows.toml", old, new);
        let detail = detail(&folder);
        assert!(detail.contains(words) && detail.contains("rows.toml:19"), "{detail}");
    }
}

#[test]
fn a_whole_program_goes_to_nvcc_and_gives_the_same_code() {
    if !have(Tool::Nvrtc) || !have(Tool::Nvcc) {
        return;
    }
    let folder = rows();
    let alone = first(&folder, 0)["code"].clone();
    folder.write("inc, $PWD/helper.h", "#include <vector>\nstatic_assert(sizeof(TEXT) == 9);");
    folder.edit("rows.toml", "[check]", "[compile]\ninclude_dirs = ['inc, $PWD']\n[check]");
    folder.edit("rows.toml", "source =", "defines = { TEXT = \"'\\\"$(false)\\\"'\" }\nsource =");
    let main = "int main() { std::vector<int> v; row_sum<<<1, 1>>>(0, 0, 0, 0); }";
    folder.write(
        "rows.cu",
        format!("\u{feff}#include <helper.h>\nnamespace {{\n{ROW_SUM}}}\n{main}").replace('\n', "\r\n"),
    );
    let whole = first(&folder, 0)["code"].clone();
    assert!(
        alone["compiler"].as_str().unwrap().starts_with("NVRTC")
            && whole["compiler"].as_str().unwrap().starts_with("nvcc")
    );
    assert_eq!([&whole["registers"], &whole["instructions"]], [&alone["registers"], &alone["instructions"]]);

    folder.edit("rows.toml", "[compile]", "[compile]\ncompiler = 'nvrtc'");
    assert!(detail(&folder).contains("vector"));
}

#[test]
fn errors_point_at_the_users_line_and_a_changed_header_is_seen() {
    if !have(Tool::Nvrtc) {
        return;
    }
    let folder = rows();
    folder.write("rows.cu", format!("#define CHOICE \"deep/a.h\"\n#include CHOICE\n{ROW_SUM}"));
    folder.write("deep/a.h", "#include \"b.h\"");
    folder.write("deep/b.h", "");
    first(&folder, 0);
    folder.write("deep/b.h", "\n\n__device__ int broken = nowhere;");
    assert!(detail(&folder).contains("b.h(3): error"), "{}", detail(&folder));
    folder.write("deep/b.h", "");
    folder.edit("rows.toml", "\"row_sum\"", "\"row_sun\"");
    assert!(detail(&folder).contains("is undefined: did you mean `row_sum`?"), "{}", detail(&folder));
}

#[test]
fn sources_saved_on_windows_keep_nvrtc_and_their_line_numbers() {
    if !have(Tool::Nvrtc) {
        return;
    }
    let folder = rows();
    folder.edit("rows.toml", "[check]", "[compile]\ncompiler = 'nvrtc'\n[check]");
    folder.write("rows.cu", "\u{feff}#include \"in/sum.cuh\"\r\n");
    let utf16 = |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect_vec();
    folder.write("in/sum.cuh", utf16(ROW_SUM));
    first(&folder, 0);
    folder.write("in/sum.cuh", utf16(&ROW_SUM.replace("sum = 0", "sum = zero")));
    assert!(detail(&folder).starts_with(&format!("{}(3)", folder.path("in/sum.cuh").display())), "{}", detail(&folder));
}

#[test]
fn check_foresees_what_no_card_allows() {
    if !have(Tool::Nvrtc) {
        return;
    }
    let folder = rows();
    folder.run("check rows.toml --set block=2048").ends(1).says("more than 1024 threads");
    folder.edit("rows.toml", ", role = \"output\"", "");
    folder.run("check rows.toml").ends(1).says("stores to the input `out`");
}

#[test]
fn each_way_through_tuned_compiles_without_nvcc_for_the_oldest_card_the_newest_and_hopper() {
    if !have(Tool::Nvrtc) {
        return;
    }
    let is_from_nvrtc =
        |point: &Value| point["code"]["compiler"].as_str().is_some_and(|compiler| !compiler.contains("nvcc"));
    for arch in ["sm_75", "sm_90", "sm_120"] {
        let checked = check_in_repository(&format!("experiments/awkward/sanitized.toml --variant tuned --arch {arch}"));
        let points = checked["points"].as_array().unwrap();
        assert!(points.len() > 10 && points.iter().all(|point| point["verdict"].is_null()), "{checked}");
        assert!(points.iter().all(is_from_nvrtc), "{checked}");
    }
}
