"""Times one 24-point sweep in warpsweep, Kernel Tuner and nvbench, each as a whole process with empty compile caches.

Needs a GPU, `warpsweep` on PATH, and from pip: cupy, kernel-tuner, cuda-bench.
"""

import argparse
import csv
import json
import os
import subprocess
import sys
import tempfile
import time
import tomllib
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
WORKLOAD = ROOT / "experiments/harness_peers.toml"
SETTINGS = tomllib.loads(WORKLOAD.read_text())
SIZES: list[int] = SETTINGS["axes"]["n"]
BLOCKS: list[int] = SETTINGS["axes"]["block"]
VARIANT = SETTINGS["variant"][-1]
SOURCE = (WORKLOAD.parent / VARIANT["source"]).read_text()
# Kernel Tuner never returns from a kernel that faults.
TIME_LIMIT_S = 120

Times = dict[tuple[int, int], float]


def device_arguments(n: int) -> list[Any]:
    """Made on the card, so that no peer pays for copying an n x n matrix to it."""
    import cupy
    import numpy

    points = cupy.asarray(numpy.random.default_rng(1).random((n, 2), dtype=numpy.float32))
    return [cupy.empty((n, n), dtype=cupy.float32), points, numpy.int32(n)]


def sweep_in_kernel_tuner(out: Path) -> None:
    start = time.perf_counter()
    import kernel_tuner

    import_s = time.perf_counter() - start
    rows = []
    for n in SIZES:
        results, _ = kernel_tuner.tune_kernel(
            VARIANT["kernel"],
            SOURCE,
            VARIANT["grid"],
            device_arguments(n),
            {"block_size_x": BLOCKS},
            grid_div_x=[],
            lang="cupy",
            quiet=True,
        )
        rows += [(n, result["block_size_x"], result["time"] * 1e3) for result in results]
    out.write_text(json.dumps({"import_s": import_s, "rows": rows}))


def sweep_in_nvbench(out: Path) -> None:
    import cupy
    from cuda import bench

    kernel = cupy.RawKernel(SOURCE, VARIANT["kernel"])
    kernel.compile()

    def measure(state: Any) -> None:
        arguments, block = tuple(device_arguments(state.get_int64("n"))), state.get_int64("block")
        stream = cupy.cuda.ExternalStream(state.get_stream().addressof())
        # Cold samples alone, as warpsweep takes: the batched ones would add to nvbench's time.
        state.exec(lambda _: kernel((VARIANT["grid"],), (block,), arguments, stream=stream), batched=False)

    bench.register(measure).add_int64_axis("n", SIZES).add_int64_axis("block", BLOCKS)
    bench.run_all_benchmarks(["nvbench", "--devices", "0", "--stopping-criterion", "entropy", "--csv", str(out)])


def read_table(path: Path, column: str, to_us: float) -> Times:
    with path.open() as file:
        rows = [row for row in csv.DictReader(file) if row["block"]]
    return {(int(row["n"]), int(row["block"])): float(row[column]) * to_us for row in rows}


def run(harness: str) -> tuple[float, Times]:
    """The wall time of a harness's process, and the kernel times that it reports."""
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "out")
        command = [sys.executable, __file__, "--inside", harness, "--out", str(out)]
        if harness == "warpsweep":
            command = ["warpsweep", "run", str(WORKLOAD), "--require-gpu", "--out", str(out)]
        caches = {name: f"{folder}/{name}" for name in ("XDG_CACHE_HOME", "CUPY_CACHE_DIR", "CUDA_CACHE_PATH")}
        start = time.perf_counter()
        subprocess.run(command, env=os.environ | caches, stdout=subprocess.DEVNULL, check=True, timeout=TIME_LIMIT_S)
        wall_s = time.perf_counter() - start
        print(f"{harness}: {wall_s:.2f} s", file=sys.stderr)
        if harness == "warpsweep":
            return wall_s, read_table(out / "results.csv", "median_us", 1)
        if harness == "nvbench":
            return wall_s, read_table(out, "GPU Time (sec)", 1e6)
        result = json.loads(out.read_text())
        print(f"  of which its import: {result['import_s']:.2f} s", file=sys.stderr)
        return wall_s, {(n, block): us for n, block, us in result["rows"]}


def main() -> None:
    peers = {"kernel_tuner": sweep_in_kernel_tuner, "nvbench": sweep_in_nvbench}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", nargs="*", choices=peers, default=list(peers))
    parser.add_argument("--inside", choices=peers, help=argparse.SUPPRESS)
    parser.add_argument("--out", type=Path, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.inside:
        peers[arguments.inside](arguments.out)
        return

    subprocess.run(["nvidia-smi", "--query-gpu=name,driver_version", "--format=csv,noheader"], check=True)
    results = {harness: run(harness) for harness in ["warpsweep", *arguments.peers]}
    walls = [wall_s for wall_s, _ in results.values()]
    print("| |", " | ".join(results), "|\n|" + "---|" * (len(results) + 1))
    print("| the whole process |", " | ".join(f"{s:.2f} s ({s / walls[0]:.1f}x)" for s in walls), "|")
    for n in SIZES:
        for block in BLOCKS:
            cells = (f"{times[n, block]:.1f} µs" for _, times in results.values())
            print(f"| n = {n}, block {block} |", " | ".join(cells), "|")


if __name__ == "__main__":
    main()
