//! Tables of text as people save them: the clean file's values, or a message that names the cause.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use warpsweep::array::{Array, DType};
use warpsweep::data::{self, Content, Loaded, Wanted};

const MATRIX: Wanted = Wanted { dtype: DType::F32, rank: 2, content: Content::Numbers };
const VECTOR: Wanted = Wanted { rank: 1, ..MATRIX };
const LABELS: Wanted = Wanted { dtype: DType::I32, rank: 1, content: Content::Labels };

fn read(bytes: impl AsRef<[u8]>, wanted: Wanted) -> Result<Loaded, String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("données 1.csv");
    std::fs::write(&path, bytes).unwrap();
    data::read(&path, wanted).map_err(|error| error.to_string())
}

#[track_caller]
fn assert_reads(texts: &[&str], wanted: Wanted, array: &Array) {
    for text in texts {
        assert_eq!(read(text, wanted).map(|loaded| loaded.array).as_ref(), Ok(array), "{text:?}");
    }
}

#[track_caller]
fn assert_refuses(wanted: Wanted, cases: &[(&str, &str)]) {
    for (text, cause) in cases {
        let message = read(text, wanted).expect_err(text);
        assert!(message.contains(cause) && message.contains("données 1.csv"), "{text:?}: {message}");
    }
}

#[test]
fn every_spelling_of_a_matrix_reads_the_same() {
    let texts = [
        "1.5,-2\n0.25,4000\n",
        "x,y\n1.5,-2\n0.25,4000",
        "\u{feff}x,y\r\n1.5,-2\r\n0.25,4000\r\n",
        "x,y\r1.5,-2\r0.25,4000\r",
        ",x,y\n7,1.5,-2\n3,0.25,4000\n",
        ",0,1\n0,1.5,-2.0\n1,0.25,4000.0\n",
        "0,1\n1.5,-2.0\n0.25,4000.0\n",
        ",Unnamed: 0,x,y\n0,0,1.5,-2\n1,1,0.25,4000\n",
        "\"\",\"x\",\"y\"\n\"first\",1.5,-2\n\"second\",0.25,4000\n",
        "ID,2023,2024\n101,1.5,-2\n205,0.25,4000\n",
        "x;y\n1,5;-2\n0,25;4000\n",
        "sep=;\n1.5;-2\n0.25;4000\n",
        "\"1,5\",-2\n\"0,25\",4000\n",
        "x\ty\n1,5\t−2\n0,25\t4000\n",
        "1.5|-2\n0.25|4000\n",
        "# x y\n1.500000e+00 -2.000000e+00\n2.500000e-01 4.000000e+03\n",
        "    x      y\n  1.5     -2\n 0.25   4000  \n",
        "1.5, -2\n0.25, +4000\n",
        "x,y,\n\n1.5,-2,\n,,\n0.25,4000,\n  \n",
        "Points; run 3\nExported,2024-05-01\n\nx,y\n1.5,-2\n0.25,4000\n",
        "Points,,\n,,\n,x,y\n,1.5,-2\n,0.25,4000\n",
        "Points\n1.5,-2\n0.25,4000\n",
        "x,y\n,cm\n1.5,-2\n0.25,4000\n",
        "\"width,\nin cm\",y\n1.5,-2\n0.25,4000\n",
    ];
    assert_reads(&texts, MATRIX, &Array::from_slice(&[2, 2], &[1.5f32, -2.0, 0.25, 4000.0]));
}

#[test]
fn a_header_is_read_in_any_encoding() {
    let clean = read("1.5,2\n3,4\n", MATRIX);
    let utf16: Vec<_> = "\u{feff}é\tb\r\n1.5\t2\r\n3\t4\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(read(utf16, MATRIX), clean);
    assert_eq!(read(b"\xe9t\xe9,b\n1.5,2\n3,4\n", MATRIX), clean);
}

#[test]
fn a_column_or_a_row_is_a_vector() {
    let texts = ["1.5\n2\n3\n", "1.5,2,3", "x\n1,5\n2\n3,0\n", ",0\n0,1.5\n1,2.0\n2,3.0\n", "0\n1.5\n2.0\n3.0\n"];
    assert_reads(&texts, VECTOR, &Array::from_slice(&[3], &[1.5f32, 2.0, 3.0]));
    assert_reads(&["0\n1\n10\n"], MATRIX, &Array::from_slice(&[3, 1], &[0f32, 1.0, 10.0]));
    assert_refuses(VECTOR, &[("1,2\n3,4\n", "holds 2 × 2 values")]);
}

#[test]
fn bad_values_are_refused_with_their_row() {
    let cases = [
        ("x,y\n1,2\n\n3,nan\n", "row 4, column 2: `nan` is a missing value"),
        ("NA,2\n3,4\n", "row 1, column 1: `NA` is a missing value"),
        (",2\n3,4\n5,6\n", "row 1, column 1 is empty"),
        ("1,2\r\n3,\r\n5,6\r\n", "row 2, column 2 is empty"),
        ("x\n1.5\n\"\"\n2.5\n", "row 3, column 1 is empty"),
        ("x,y,z\n1,2,\n3,4,\n", "row 2, column 3 is empty"),
        ("1,2\n#N/A,4\n", "row 2, column 1: `#N/A` is a missing value"),
        ("1,2\n-inf,4\n", "row 2, column 1: `-inf` is infinite"),
        ("1,2\n3,1e39\n", "`1e39` does not fit in a buffer of f32"),
        ("1,2\n3,4,5\n6,7\n", "row 2 has 3 value(s), where 2 are expected"),
        ("1,2\n3,4,5\n6,7,8\n", "row 1 has 2 value(s), where 3 are expected"),
        ("1,2\n3,4\n5", "row 3 has 1 value(s)"),
        ("1,two\n3,4\n", "row 1, column 2: `two` is not a plain number"),
        ("x,y\n1,2\nx,y\n3,4\n", "row 3, column 1: `x` is not a plain number"),
        ("x,y\n1,2\n3,4\nTotal,6\n", "row 4, column 1: `Total`"),
        ("x,y\n", "holds no values"),
        ("label\na\nb\n", "holds text, and no row of numbers"),
        ("", "holds no values"),
        ("PK\u{3}\u{4}\0\0", "is not a table of text"),
    ];
    assert_refuses(MATRIX, &cases);
}

#[test]
fn what_is_ambiguous_is_not_guessed() {
    let cases = [
        ("0,1.5\n1,2.5\n2,3.5\n3,4.5\n", "may be an index or data"),
        ("0,1,2\n5,6,7\n8,9,3\n", "row 1 may be a header or data"),
        ("x\n1,5\n2,25\n", "row 2 may be one number with a decimal comma"),
        ("\"1,234\",5\n6,7\n", "`1,234` may have a decimal mark or a thousands separator"),
        ("1.234;5\n6;7\n", "`1.234` may have a decimal mark or a thousands separator"),
        ("1.234;5\n6;7,5\n", "row 2, column 2: `7,5` has a comma where other values have a point"),
    ];
    assert_refuses(MATRIX, &cases);
    assert_reads(
        &["t,y\n0,5\n1,5\n2,5\n3,5\n"],
        MATRIX,
        &Array::from_slice(&[4, 2], &[0., 5., 1., 5., 2., 5., 3., 5f32]),
    );
}

#[test]
fn integers_stay_exact() {
    let wanted = Wanted { dtype: DType::I64, ..VECTOR };
    assert_reads(&["9007199254740993\n3.0\n"], wanted, &Array::from_slice(&[2], &[9007199254740993i64, 3]));
    assert_refuses(wanted, &[("1\n2.5\n", "`2.5` does not fit in a buffer of i64")]);
    assert_refuses(Wanted { dtype: DType::U8, ..VECTOR }, &[("1\n256\n", "`256` does not fit"), ("-1", "`-1`")]);
}

#[test]
fn expected_values_keep_their_precision() {
    let wanted = Wanted { content: Content::Expected, ..VECTOR };
    assert_reads(&["0.1\ninf\n"], wanted, &Array::from_slice(&[2], &[0.1, f64::INFINITY]));
}

#[test]
fn labels_are_renumbered_in_sorted_order() {
    let texts = [
        "10\n-1\n10\n9\n9\n-1\n",
        "1.0e+01\n-1.0e+00\n1.0e+01\n9.0e+00\n9.0e+00\n-1.0e+00\n",
        "label\n10\n-1\n10\n9\n9\n-1\n",
        "c\na\nc\nb\nb\na\n",
        "Report\n\"\"\nlabel\n10\n-1\n10\n9\n9\n-1\n",
        "é\na\ne\u{301}\nb\nb\na\n",
        "noise\n1\nnoise\n2\n2\n1\n",
        "c,a,c,b,b,a\n",
        "Sorte\nc\na\nc\nb\nb\na\n",
        "0\nc\na\nc\nb\nb\na\n",
        "Irises of 1936\n\nspecies\nIris c\nIris a\nIris c\nIris b\nIris b\nIris a\n",
        "type 3\ntype 1\ntype 3\ntype 2\ntype 2\ntype 1\n",
        ",kind\n0,c\n1,a\n2,c\n3,\"b, or so\"\n4,\"b, or so\"\n5,a\n",
        "id;kind\np;c\nq;a\nr;c\ns;b\nt;b\nu;a\n",
    ];
    assert_reads(&texts, LABELS, &Array::from_slice(&[6], &[2, 0, 2, 1, 1, 0]));
    assert_eq!(read(texts[0], LABELS).unwrap().labels, Some(3));
    assert_reads(&["0\n0\n1\n3\n"], LABELS, &Array::from_slice(&[4], &[0, 0, 1, 2]));
    assert_refuses(
        LABELS,
        &[("1\n1.5\n", "row 2, column 1: `1.5` is not a label"), ("a\nb\nc\nc\n", "may be a header")],
    );
    assert_refuses(LABELS, &[("a\nNaN\na\n", "row 2, column 1: `NaN` is a missing value")]);
    assert_refuses(LABELS, &[("label\n1\n2\n1\nTotal\n", "row 5, column 1: `Total` is not a plain number")]);
    assert!(read(b"\xe9\n\xe8\n\xe9\n", LABELS).unwrap_err().contains("is not UTF-8"));
}

#[test]
fn a_large_file_keeps_its_order_and_names_its_first_fault() {
    let mut lines: Vec<_> = (0..100_000).map(|row| format!("{row}.5,{:>20}\r\n", -row)).collect();
    let values: Vec<_> = (0..100_000).flat_map(|row| [row as f32 + 0.5, -row as f32]).collect();
    assert_reads(&[&lines.concat()], MATRIX, &Array::from_slice(&[100_000, 2], &values));
    let unpadded = lines.concat().replace(' ', "");
    assert_reads(&[&unpadded], MATRIX, &Array::from_slice(&[100_000, 2], &values));
    let late_comma = unpadded.replace(".5,", ",").replacen('0', "0.5", 1) + "\"1,5\",2";
    assert!(read(late_comma, MATRIX).unwrap_err().contains("row 100001, column 1: `1,5` has a comma"));
    lines[59_999] = "1,nan\r\n".into();
    lines[99_000] = "1\r\n".into();
    assert!(read(lines.concat(), MATRIX).unwrap_err().contains("row 60000, column 2"));
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_saved_matrix_reads_back(
        (width, values) in (2..5usize, 1..9usize)
            .prop_flat_map(|(width, rows)| (Just(width), prop::collection::vec(prop::num::f32::NORMAL, width * rows))),
        delimiter in prop::sample::select(&[",", ";", "\t", " "]),
        line_end in prop::sample::select(&["\n", "\r\n", "\n\n"]),
        has_header: bool,
    ) {
        let mark = if delimiter == ";" { "," } else { "." };
        let mut cells = vec!["name".to_owned(); width * usize::from(has_header)];
        cells.extend(values.iter().map(|value| format!("{value:.9e}").replace('.', mark)));
        let text: String = cells.chunks(width).map(|row| row.join(delimiter) + line_end).collect();
        assert_reads(&[&text], MATRIX, &Array::from_slice(&[values.len() / width, width], &values));
    }

    #[test]
    fn any_text_gives_the_wanted_rank_or_a_message(
        text in "[01a,;. \"#é\t\r\n\u{feff}-]{0,24}",
        wanted in prop::sample::select(&[MATRIX, VECTOR, LABELS]),
    ) {
        match read(&text, wanted) {
            Ok(loaded) => prop_assert!(loaded.array.shape().len() == wanted.rank && !loaded.array.is_empty()),
            Err(message) => prop_assert!(message.contains("données 1.csv: ")),
        }
    }
}
