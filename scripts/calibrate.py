#!/usr/bin/env python3
"""Measures the measurement, on a GPU: the figures of docs/timing.md.

Usage: calibrate.py [--binary PATH] [--keep DIR] [agreement] [ties] [many] [gate]
"""

import argparse
import csv
import statistics
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

EXPERIMENTS = Path(__file__).resolve().parent.parent / "experiments" / "calibration"
Row = dict[str, str]


class Bench:
    def __init__(self, binary: str, folder: Path) -> None:
        self.binary, self.folder = binary, folder

    def command(self, verb: str, file: Path, out: str) -> list[str]:
        return [self.binary, verb, str(file), "--require-gpu", "--out", str(self.folder / out)]

    def run(self, verb: str, file: Path, out: str, *options: str) -> list[Row]:
        subprocess.run([*self.command(verb, file, out), *options], check=True, stdout=subprocess.DEVNULL)
        return self.rows(out)

    def rows(self, out: str) -> list[Row]:
        with (self.folder / out / "results.csv").open(newline="") as file:
            return list(csv.DictReader(file))


def agreement(bench: Bench) -> None:
    print("| Kernel | Cache | warpsweep (µs) | Nsight Systems (µs) | Within 2% or 0.15 µs |\n|---|---|--:|--:|---|")
    for row in bench.run("profile", EXPERIMENTS / "agreement.toml", "agreement"):
        ours, theirs = float(row["median_us"]), float(row["nsys_median_us"])
        close = "yes" if abs(ours - theirs) <= max(0.02 * theirs, 0.15) else "NO"
        print(f"| n={row['n']} steps={row['steps']} | {row['cache']} | {ours:.3f} | {theirs:.3f} | {close} |")


def ties(bench: Bench) -> None:
    pairs: dict[str, dict[tuple[str, str], list[Row]]] = defaultdict(lambda: defaultdict(list))
    for row in bench.run("run", EXPERIMENTS / "ties.toml", "ties"):
        pairs[row["experiment"]][row["n"], row["steps"]].append(row)
    twins, rivals = pairs["twins"].values(), pairs["rivals"].values()
    print(f"Twins with different ranks: {sum(a['rank'] != b['rank'] for a, b in twins)} of {len(twins)}")
    gap = statistics.median(float(b["median_us"]) / float(a["median_us"]) - 1 for a, b in rivals)
    length = statistics.median(float(a["median_us"]) for a, _ in rivals)
    found = sum((a["rank"], b["rank"]) == ("1", "2") for a, b in rivals)
    print(f"A difference of {gap:.1%} at {length:.0f} µs found: {found} of {len(rivals)}")


def many(bench: Bench) -> None:
    start, peak_kib = time.monotonic(), 0
    process = subprocess.Popen(bench.command("run", EXPERIMENTS / "many.toml", "many"), stdout=subprocess.DEVNULL)
    # `wait4` would count the worker's memory too.
    while process.poll() is None:
        lines = Path(f"/proc/{process.pid}/status").read_text().splitlines()
        peak_kib = max([peak_kib, *(int(line.split()[1]) for line in lines if line.startswith(("VmHWM", "VmRSS")))])
        time.sleep(0.01)
    seconds, points = time.monotonic() - start, len(bench.rows("many"))
    print(f"{points} points, exit {process.returncode}: {1e3 * seconds / points:.2f} ms a point in all")
    print(f"The supervisor's peak: {peak_kib / 1e3:.0f} MB")


def gate(bench: Bench) -> None:
    """`compare` on real runs: ten repeats must pass, and one kernel slowed by 10% must not."""
    workload = EXPERIMENTS.parent.parent / "kernels" / "calibration"
    axes = ["--set", "n=1000,100000,10000000", "--set", "steps=0,100,3000", "--set", "longer_pct=0"]

    def fails(out: str, file: Path) -> bool:
        bench.run("run", file, out, *axes)
        command = [bench.binary, "compare", str(bench.folder / "gate-base"), str(bench.folder / out)]
        return subprocess.run(command, check=False, stdout=subprocess.DEVNULL).returncode != 0

    bench.run("run", workload / "workload.toml", "gate-base", *axes)
    alarms = sum(fails(f"gate-{repeat}", workload / "workload.toml") for repeat in range(10))
    slowed = bench.folder / "slowed.toml"
    text = (workload / "workload.toml").read_text().replace('"chain.cu"', f"'{workload / 'chain.cu'}'")
    slowed.write_text(text.replace("steps * longer_pct", "steps * (10 + longer_pct)"))
    print(f"Regressions in ten repeats: {alarms}; found with one kernel 10% slower: {fails('gate-slowed', slowed)}")


def main() -> None:
    parts: dict[str, Callable[[Bench], None]] = {part.__name__: part for part in (agreement, ties, many, gate)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", choices=[[], *parts], default=[])
    parser.add_argument("--binary", default="warpsweep")
    parser.add_argument("--keep", type=Path, help="a new folder for the runs")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name in args.parts or parts:
            parts[name](Bench(args.binary, args.keep or Path(scratch)))


if __name__ == "__main__":
    main()
