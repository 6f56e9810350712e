//! What `init` drafts from programs in the styles that people write.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use toml::{Table, Value, toml};
use warpsweep::draft::{Draft, Error, draft};

use crate::repository;

fn try_draft(files: &[(&str, &str)]) -> Result<Draft, Error> {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    draft(&folder.path().join(files[0].0), files[0].0)
}

fn drafted(source: &str) -> Table {
    try_draft(&[("k.cu", source)]).unwrap().text.parse().unwrap()
}

fn example(name: &str) -> Table {
    let draft = draft(&repository().join("examples").join(name), name).unwrap();
    assert_eq!(draft.todo, 1, "only the choice of a reference is left:\n{}", draft.text);
    draft.text.parse().unwrap()
}

/// Whether `found` has all the keys of `wanted`, at any depth. Lists must be of one length.
fn has(found: &Value, wanted: &Value) -> bool {
    match (found, wanted) {
        (Value::Table(found), Value::Table(wanted)) => {
            wanted.iter().all(|(key, wanted)| found.get(key).is_some_and(|found| has(found, wanted)))
        }
        (Value::Array(found), Value::Array(wanted)) => {
            found.len() == wanted.len() && found.iter().zip(wanted).all(|(found, wanted)| has(found, wanted))
        }
        _ => found == wanted,
    }
}

#[track_caller]
fn assert_has(found: Table, wanted: Table) {
    assert!(has(&found.clone().into(), &wanted.clone().into()), "wanted:\n{wanted}\nfound:\n{found}");
}

#[test]
fn sizes_and_tiles_are_followed_through_wrappers() {
    let wanted = toml! {
        axes = { m = [1024], TILE = [16, 32] }
        values = { alpha = 0.5 }
        buffers = { b = { shape = ["k", "n"] }, c = { role = "inout" } }
        variant = [{ block = [32, 8] }, { kernel = "sgemm_tiled<{TILE}>", grid = ["ceil_div(n, TILE)", "ceil_div(m, TILE)"] }]
    };
    assert_has(example("sgemm.cu"), wanted);
}

#[test]
fn a_macro_is_an_axis_only_where_the_compiler_can_set_it() {
    assert_has(example("transpose.cu"), toml! { values = { TILE = 32 } axes = { rows = [4096] } });
    let wanted = toml! {
        axes = { RADIUS = [3] }
        buffers = { weights = { symbol = "weights", shape = ["WIDTH", "WIDTH"] } }
        variant = [{ defines = { RADIUS = "RADIUS" } }, { args = ["plain", "image", ["i32(width)", "i32(height)"]] }]
    };
    assert_has(example("convolution.cu"), wanted);
}

#[test]
fn an_atomic_total_starts_at_zero() {
    let wanted = toml! {
        buffers = { total = { role = "output", init = "zeros", shape = [1] }, values = { type = "f32", shape = ["n"] } }
        variant = [{ kernel = "sums::tree<float, {threads}>", shared = "threads * 4" }, { name = "shuffle" }]
    };
    assert_has(example("reduction.cu"), wanted);
}

#[test]
fn launches_that_feed_each_other_are_a_pipeline() {
    let wanted = toml! {
        buffers = { mean = { role = "scratch" }, y = { type = "bf16", role = "output" } }
        variant = [{ launch = [{ kernel = "means" }, { kernel = "scales" }, { kernel = "normalise" }] }, { kernel = "fused" }]
    };
    assert_has(example("layernorm.cu"), wanted);
}

#[test]
fn device_code_alone_is_drafted_from_its_signature() {
    let source = "\u{feff}// Old Mac line end\rtemplate <int BLOCK> __global__ void gather(float4* __restrict__ out,\r\n\
        const unsigned long long* at, half *in, size_t n, double scale) {\r\n\
        extern __shared__ float s[]; out[threadIdx.x].x = in[at[threadIdx.x]]; }";
    let draft = try_draft(&[("données 1.cu", source)]).unwrap();
    let wanted = toml! {
        axes = { BLOCK = [256], n = [1024], scale = [1.0] }
        [buffers]
        out = { type = "f32", shape = ["n", 4], role = "output" }
        at = { type = "u64", init = "integers" }
        "in" = { type = "f16", init = "uniform" }
        [[variant]]
        source = "données 1.cu"
        kernel = "gather<{BLOCK}>"
        grid = "ceil_div(n, BLOCK)"
        args = ["out", "at", "in", "n", "scale"]
    };
    assert_has(draft.text.parse().unwrap(), wanted);
    for key in ["n =", "out =", "at =", "grid =", "block =", "shared ="] {
        assert!(draft.text.lines().any(|line| line.starts_with(key) && line.contains("# TODO")), "{key}");
    }
}

#[test]
fn a_switch_over_block_sizes_is_one_variant() {
    let source = "
        template <class T, unsigned B> __global__ void twice(T* x, int n) { x[threadIdx.x] *= 2; }
        void run(double* x, int count, int threads) {
            dim3 grid; grid.x = (int)ceil((float)count / threads);
            switch (threads) {
                case 128: twice<double, 128><<<grid, threads, 0, stream>>>(x, count); break;
                case 256: twice<double, 256><<<grid, threads, 0, stream>>>(x, count); break;
            }
        }
        int main() {
            int samples = 1 << 20, sizes[] = {128, 256};
            double* x_gpu; cudaMalloc(&x_gpu, 8 * samples);
            for (int i = 0; i < 2; i++) { int block = sizes[i]; run(x_gpu, samples, block); }
        }";
    let wanted = toml! {
        axes = { block = [128, 256], samples_2 = [1048576] }
        buffers = { x = { type = "f64", shape = ["(8 * samples_2) / 8"], role = "inout" } }
        variant = [{ kernel = "twice<double, {block}>", grid = "ceil_div(samples_2, block)" }]
    };
    assert_has(drafted(source), wanted);
}

#[test]
fn a_function_pointer_launches_every_kernel_that_fits() {
    let source = "
        __global__ void fill(int* x) { x[threadIdx.x] = 1; }
        __global__ void one(int* to, int* from) { to[0] = from[0]; }
        __global__ void two(int* to, int* from) { int* at = to + 1; *at = __ldg(&from[1]); }
        int main() { void (*kernel)(int*, int*); int *a, *b; fill<<<1, 64>>>(b); kernel<<<3, 64>>>(a, b); }";
    let wanted = toml! {
        buffers = { a = { role = "output" }, b = { role = "scratch" } }
        variant = [
            { launch = [{ kernel = "fill", setup = true }, { kernel = "one", grid = 3 }] },
            { launch = [{ kernel = "fill", setup = true }, { kernel = "two", grid = 3 }] },
        ]
    };
    assert_has(drafted(source), wanted);
}

#[test]
fn an_array_of_pointers_is_several_buffers() {
    let source = "
        enum { SIDE = 8 };
        struct Cell { float3 flow; };
        __global__ void step(Cell* to, const Cell* from) { to[SIDE] = from[SIDE]; }
        int main() {
            Cell* grids[2]; int n = 64;
            for (int i = 0; i < 2; i++) cudaMalloc(&grids[i], n * n * sizeof(Cell));
            step<<<n, SIDE>>>(grids[1], grids[0]);
        }";
    let wanted = toml! {
        values = { SIDE = 8 }
        buffers = { to = { shape = ["n", "n"], role = "output" }, from = { fields = { flow_z = { type = "f32" } } } }
        variant = [{ block = "SIDE", args = ["to", "from"] }]
    };
    assert_has(drafted(source), wanted);
}

#[test]
fn kernels_and_structs_are_found_in_headers_that_include_each_other() {
    let header = "#include \"main.cu\"\ntypedef struct { float x; int id; } Body;\n\
        __global__ void step(Body* bodies) { bodies[0].x += 1; }";
    let draft = try_draft(&[("main.cu", "#include \"step.cuh\""), ("step.cuh", header)]).unwrap();
    assert_eq!((draft.kernels[0].file.as_str(), draft.kernels[0].line), ("step.cuh", 3));
    let wanted = toml! {
        buffers = { bodies = { fields = { x = { type = "f32" }, id = { type = "i32" } }, role = "inout" } }
        variant = [{ source = "main.cu" }]
    };
    assert_has(draft.text.parse().unwrap(), wanted);
}

#[test]
fn a_file_without_kernels_is_refused() {
    let error = try_draft(&[("k.cu", "// __global__ void k() {}\nint main() {}")]).unwrap_err();
    assert!(error.to_string().contains("k.cu defines no `__global__` function"));
}

#[test]
fn circular_and_deep_definitions_end() {
    let deep = format!("{}1{}", "(".repeat(5000), ")".repeat(5000));
    let source = format!(
        "#define A (B + B * B)\n#define B (A * A + A)\n__global__ void k(float* x, int n) {{}}\n\
         int main() {{ float* x = x; cudaMalloc(&x, A * B); k<<<A, {deep}>>>(x, B); }}"
    );
    assert_has(drafted(&source), toml! { variant = [{ kernel = "k" }] });
}

proptest! {
    #![proptest_config(Config { cases: 100, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_damaged_program_gives_valid_toml_or_a_message(
        name in prop::sample::select(&["sgemm.cu", "reduction.cu", "convolution.cu", "layernorm.cu"]),
        at: prop::sample::Index,
        cut in 0..40usize,
        typed in "[(){}<>;,*\"#é\n ]{0,3}",
    ) {
        let mut source = std::fs::read_to_string(repository().join("examples").join(name)).unwrap();
        let at = at.index(source.len() - cut);
        source.replace_range(at..at + cut, &typed);
        match try_draft(&[(name, &source)]) {
            Ok(draft) => prop_assert!(draft.text.parse::<Table>().is_ok(), "{}", draft.text),
            Err(error) => prop_assert!(matches!(error, Error::NoKernel(_))),
        }
    }
}
