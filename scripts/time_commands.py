"""Times every command that needs no GPU, at a usual size and at ten times that, and prints docs/speed.md's tables.

Needs `warpsweep` on PATH, NVRTC, GNU time, and from pip: numpy, pandas, scikit-learn.
"""

import argparse
import csv
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy
import pandas

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
OUT = Path("out")

# Each peer reports the time of its one call, without its interpreter's start and imports.
PEER = "import time, numpy\n{setup}\nstart = time.perf_counter()\n{call}\nprint(time.perf_counter() - start)"


@dataclass
class Case:
    label: str
    command: list[str]
    # The time that counts, from what the command printed; by default that of the whole process.
    seconds: Callable[[str], float] | None = None
    empty_cache: bool = False

    def run(self) -> tuple[float, float]:
        """Seconds, and the peak megabytes of the largest process."""
        shutil.rmtree(OUT, ignore_errors=True)
        OUT.mkdir()
        cache = {"XDG_CACHE_HOME": str((OUT if self.empty_cache else Path("cache")).absolute())}
        # Through GNU time, since a child's peak as Python sees it is at least Python's own.
        timed = ["time", "--quiet", "--format=%M", "--output=peak", *self.command]
        start = time.perf_counter()
        done = subprocess.run(timed, env=os.environ | cache, capture_output=True, text=True, check=False)
        elapsed = time.perf_counter() - start
        # 1 is a finding, such as a regression.
        if done.returncode not in (0, 1) or "Traceback" in done.stderr:
            sys.exit(f"{self.label} failed:\n{done.stderr}")
        return self.seconds(done.stdout) if self.seconds else elapsed, int(Path("peak").read_text()) * 1024 / 1e6

    def cells(self, runs: int) -> str:
        self.run()
        times, peaks = zip(*(self.run() for _ in range(runs)), strict=True)
        return f"{statistics.median(times) * 1e3:,.0f} ms | {max(peaks):,.0f} MB"


def ours(label: str, arguments: str) -> Case:
    return Case(label, ["warpsweep", *arguments.split()])


def peer(label: str, setup: str, call: str) -> Case:
    return Case(label, [sys.executable, "-c", PEER.format(setup=setup, call=call)], seconds=float)


def unsized() -> Iterator[Case]:
    for arguments in ("--help", "doctor", "schema", "completions bash", "export out", "check sweep"):
        yield ours(f"`{arguments}`", arguments)
    yield Case("`check sweep`, empty compile cache", ["warpsweep", "check", "sweep"], empty_cache=True)


def commands(scale: int) -> Iterator[Case]:
    Path("points.toml").write_text(f"""
        [[experiment]]
        workload = "distance"
        variants = ["cpu", "cpu_parallel"]
        axes = {{ n = {{ from = 2, to = 51, step = 1 }}, d = {{ from = 1, to = {10 * scale}, step = 1 }} }}
        measure = {{ max_samples = 10 }}
    """)
    whole = f"whole{scale}"
    shards = {f"{whole}-{index}": f"--shard {index}/4" for index in range(4)}
    for folder, option in (shards | {whole: ""}).items():
        ours("a run", f"points.toml --out {folder} {option}").run()
    yield ours("`check`, 1,000 points", "check points.toml")
    yield ours("`run`, 1,000 points of small CPU variants", "points.toml --out out")
    yield ours("`report`, 1,000 points", f"report {whole}")
    yield ours("`compare`, 1,000 points", f"compare {whole} {whole} --out out")
    yield ours("`merge`, 1,000 points in 4 shards", f"merge {' '.join(shards)} --out out")

    program = (EXAMPLES / "sgemm.cu").read_text()
    copies = (
        program.replace("sgemm_", f"sgemm{copy}_").replace("run_", f"run{copy}_").replace("main", f"main{copy}")
        for copy in range(10 * scale)
    )
    Path("program.cu").write_text("".join(copies))
    yield ours("`init`, 20 kernels", "init program.cu --out out/draft.toml")


def data(scale: int) -> Iterator[Case]:
    random = numpy.random.default_rng(1)
    points = random.random((100_000 * scale, 16), dtype=numpy.float32)
    pandas.DataFrame(points).add_prefix("x").to_csv("points.csv", index=False)
    numpy.save("points.npy", points)
    load = "check silhouette --variant cpu --input points="
    yield ours("`check` with a CSV of 100,000 × 16", load + "points.csv")
    yield peer("beside it, `pandas.read_csv`", "import pandas", "pandas.read_csv('points.csv', dtype='float32')")
    yield ours("`check` with a `.npy` of 100,000 × 16", load + "points.npy")

    numpy.save("few.npy", points[: 2000 * scale])
    numpy.save("labels.npy", random.integers(16, size=2000 * scale))
    inputs = "--input points=few.npy --input labels=labels.npy"
    scores = ours("silhouette's `cpu_parallel`, 2,000 × 16", f"silhouette --variant cpu_parallel {inputs} --out out")
    scores.seconds = lambda _: median_us(OUT / "results.csv") / 1e6
    yield scores
    setup = "from sklearn.metrics import silhouette_samples\nx, y = numpy.load('few.npy'), numpy.load('labels.npy')"
    yield peer("beside it, scikit-learn's `silhouette_samples`", setup, "silhouette_samples(x, y)")


def median_us(table: Path) -> float:
    with table.open() as file:
        return float(next(csv.DictReader(file))["median_us"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5, help="timed runs of each command, after one to warm up")
    runs = parser.parse_args().runs
    os.environ["CUDA_VISIBLE_DEVICES"] = ""
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        print("| Command | Time | Memory |\n|---|--:|--:|")
        for case in unsized():
            print(f"| {case.label} | {case.cells(runs)} |", flush=True)
        print("\n| Usual size | Time | Memory | Time at 10× | Memory at 10× |\n|---|--:|--:|--:|--:|")
        for cases in (commands, data):
            usual = [case.cells(runs) for case in cases(1)]
            for case, cells in zip(cases(10), usual, strict=True):
                print(f"| {case.label} | {cells} | {case.cells(runs)} |", flush=True)


if __name__ == "__main__":
    main()
