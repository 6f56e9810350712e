//! `.npy` files, built here byte by byte as numpy lays them out.

use half::bf16;
use warpsweep::array::{Array, DType};
use warpsweep::data::{self, Content, Loaded, Wanted};

const MATRIX: Wanted = Wanted { dtype: DType::F32, rank: 2, content: Content::Numbers };
const LABELS: Wanted = Wanted { dtype: DType::I32, rank: 1, content: Content::Labels };

fn npy(descr: &str, fortran_order: &str, shape: &str, data: impl IntoIterator<Item = u8>) -> Vec<u8> {
    let header = format!("{{'descr': '{descr}', 'fortran_order': {fortran_order}, 'shape': {shape}, }}");
    let mut bytes = b"\x93NUMPY\x01\x00\x76\x00".to_vec();
    bytes.extend(format!("{header:117}\n").bytes().chain(data));
    bytes
}

fn doubles(shape: &str, values: &[f64]) -> Vec<u8> {
    npy("<f8", "False", shape, values.iter().flat_map(|value| value.to_le_bytes()))
}

fn read(bytes: &[u8], wanted: Wanted) -> Result<Loaded, String> {
    let file = tempfile::NamedTempFile::with_suffix(".npy").unwrap();
    std::fs::write(&file, bytes).unwrap();
    data::read(file.path(), wanted).map_err(|error| error.to_string())
}

#[test]
fn order_endianness_and_type_make_no_difference() {
    let files = [
        doubles("(2, 3)", &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0]),
        doubles("(1, 2, 3)", &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0]),
        npy("<f4", "False", "(2, 3)", [1f32, 2.0, 3.0, 4.0, 5.0, 6.0].into_iter().flat_map(f32::to_le_bytes)),
        npy(">f4", "False", "(2, 3)", [1f32, 2.0, 3.0, 4.0, 5.0, 6.0].into_iter().flat_map(f32::to_be_bytes)),
        npy(">i8", "True", "(2, 3)", [1, 4, 2, 5, 3, 6].into_iter().flat_map(i64::to_be_bytes)),
        npy("|u1", "True", "(2, 3)", [1, 4, 2, 5, 3, 6]),
    ];
    for file in files {
        assert_eq!(read(&file, MATRIX).unwrap().array, Array::from_slice(&[2, 3], &[1f32, 2.0, 3.0, 4.0, 5.0, 6.0]));
    }
}

#[test]
fn only_sizes_of_one_are_added_or_removed() {
    let shape = |written, rank| read(&doubles(written, &[0.0; 4]), Wanted { rank, ..MATRIX });
    assert_eq!(shape("(4,)", 2).unwrap().array.shape(), [4, 1]);
    assert_eq!(shape("(4, 1)", 1).unwrap().array.shape(), [4]);
    assert_eq!(shape("(1, 4)", 1).unwrap().array.shape(), [4]);
    assert!(shape("(2, 2)", 1).unwrap_err().contains("holds 2 × 2 values"));
    assert!(shape("(2, 2)", 3).unwrap_err().contains("has 3 dimension(s)"));
}

#[test]
fn labels_are_integers_or_text() {
    let files = [
        npy("<i8", "False", "(3,)", [1 << 40, -1, 1 << 40].into_iter().flat_map(i64::to_le_bytes)),
        doubles("(3,)", &[7.0, 2.0, 7.0]),
        npy("|b1", "False", "(3,)", [1, 0, 1]),
        npy("<U2", "False", "(3,)", "é\0abé\0".chars().flat_map(|character| u32::from(character).to_le_bytes())),
        npy("|S1", "False", "(3,)", *b"bab"),
    ];
    for file in files {
        assert_eq!(read(&file, LABELS), Ok(Loaded { array: Array::from_slice(&[3], &[1, 0, 1]), labels: Some(2) }));
    }
    let many = npy("|u1", "False", "(200,)", 0..200);
    assert!(read(&many, Wanted { dtype: DType::I8, ..LABELS }).unwrap_err().contains("200 different labels"));
}

#[test]
fn expected_values_keep_their_type_and_infinities() {
    let loaded = read(&doubles("(1, 2)", &[0.1, f64::INFINITY]), Wanted { content: Content::Expected, ..MATRIX });
    assert_eq!(loaded.unwrap().array, Array::from_slice(&[1, 2], &[0.1, f64::INFINITY]));
}

#[test]
fn bad_files_are_refused_with_the_cause() {
    let cases = [
        (doubles("(2, 2)", &[0.0, 1.0, f64::NAN, f64::NAN]), "row 1, at index [1, 0]: `NaN` is a missing value"),
        (doubles("(2,)", &[0.0, f64::INFINITY]), "`inf` is infinite"),
        (doubles("(1,)", &[1e300]), "`1e300` does not fit in a buffer of f32"),
        (doubles("(2, 2)", &[0.0; 3]), "cut short"),
        (doubles("(1000000000000,)", &[0.0]), "cut short"),
        (doubles("(0, 3)", &[]), "holds no values"),
        (npy("<c8", "False", "(1,)", [0; 8]), "elements of type '<c8'"),
        (npy("|O", "False", "(1,)", [0; 30]), "elements of type '|O'"),
        (b"1,2\n3,4\n".to_vec(), "is not a .npy file"),
    ];
    for (file, cause) in cases {
        let message = read(&file, MATRIX).unwrap_err();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn what_is_written_reads_back() {
    let file = tempfile::NamedTempFile::with_suffix(".npy").unwrap();
    let through_file = |array: &Array| {
        data::write_npy(file.path(), array).unwrap();
        data::read(file.path(), Wanted { content: Content::Expected, ..MATRIX }).unwrap().array
    };
    for array in [Array::from_slice(&[2, 1], &[-3i8, 4]), Array::from_slice(&[1, 2], &[u64::MAX, 1])] {
        assert_eq!(through_file(&array), array);
    }
    assert_eq!(
        through_file(&Array::from_slice(&[1, 1], &[bf16::from_f32(1.5)])),
        Array::from_slice(&[1, 1], &[1.5f32])
    );
}
