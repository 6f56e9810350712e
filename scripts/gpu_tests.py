#!/usr/bin/env python3
"""The tests that need a GPU. They take a built binary, Python and numpy, and no Rust.

Usage: [WARPSWEEP=PATH] gpu_tests.py [Harness] [Tools] [Studies] [any other argument of unittest]
"""

import csv
import json
import os
import shutil
import signal
import sqlite3
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parent.parent
BINARY = os.path.abspath(shutil.which(os.environ.get("WARPSWEEP", "warpsweep")) or ROOT / "target/debug/warpsweep")
CALIBRATION = ROOT / "kernels/calibration/workload.toml"
Row = dict[str, str]


class Case(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.out = self.folder / "out"
        shutil.copytree(ROOT / "tests/gpu", self.folder, dirs_exist_ok=True)
        np.save(self.folder / "reversed.npy", np.arange(15000.0)[::-1])

    def command(self, *words: str | Path) -> list[str]:
        return [BINARY, *map(str, words), "--require-gpu", "--out", str(self.out)]

    def sweep(self, *words: str | Path, status: int = 0, under: tuple[str, ...] = ()) -> list[Row]:
        if "--resume" not in words:
            shutil.rmtree(self.out, ignore_errors=True)
        command = [*under, *self.command(*words)]
        ran = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)
        self.assertEqual(ran.returncode, status, ran.stdout[-4000:] + ran.stderr[-4000:])
        with (self.out / "results.csv").open(newline="") as file:
            return list(csv.DictReader(file))

    def tool(self, name: str) -> str:
        path = json.loads(subprocess.check_output([BINARY, "doctor", "--json"]))[name]["found"]
        if path is None and "CI" not in os.environ:
            self.skipTest(f"{name} is missing")
        self.assertIsNotNone(path, f"{name} is missing, and CI may skip nothing")
        return str(path)


def column(rows: list[Row], name: str) -> list[str]:
    return [row[name] for row in rows]


class Harness(Case):
    def test_every_fault_gets_its_verdict_and_its_reason(self) -> None:
        rows = {f"{row['experiment']}/{row['variant']}": row for row in self.sweep(ROOT / "experiments/faults.toml")}
        self.assertEqual(
            [name for name, row in rows.items() if row["verdict"] == "skipped"], ["failing/too_large_to_fit"]
        )
        for name, words in {
            "bounds/read_past_the_end": "past the end of `in`",
            "bounds/read_before_the_start": "before the start of `in`",
            "bounds/write_past_the_end": "past the end of `out`, first at element 100003",
            "bounds/write_far_away": "past the end of `out`",
            "bounds/shared_overrun": "outside shared",
            "overflow/int_index": "before the start of `out`",
            "wrong/one_cell_off": "1 of 100003 cells of `out` outside the tolerance, first at [50001]",
            "wrong/changes_its_input": "the input `in` changed",
            "remembering/caches_by_input": "remembers",
            "failing/block_too_large": "is 1024",
        }.items():
            self.assertIn(words, rows[name]["detail"])
        self.assertIn("work_missing", rows["dead/result_dropped"]["findings"])

    def test_inputs_are_in_their_range_in_every_type(self) -> None:
        self.sweep("copy.toml", "--save-outputs")
        arrays = [np.load(path) for path in (self.out / "outputs").iterdir()]
        self.assertEqual(len(arrays), 7)
        for array in arrays:
            self.assertTrue(2 <= array.min() < 2.1 and 5 <= array.max() < 6, array)
            self.assertAlmostEqual(array.astype(float).mean(), 4 if array.dtype.kind == "f" else 3.5, delta=0.05)

    def test_structs_symbols_and_a_grid_in_three_dimensions(self) -> None:
        self.tool("nvcc")
        self.assertEqual(column(self.sweep("structs.toml"), "verdict"), ["ok"] * 3)

    def test_a_kernel_may_synchronise_its_grid(self) -> None:
        self.tool("nvcc")
        self.assertEqual(column(self.sweep("grid_sync.toml"), "verdict"), ["ok"])

    def test_a_file_is_a_reference(self) -> None:
        self.assertEqual(column(self.sweep("reverse.toml", "--variant", "sound"), "verdict"), ["ok"])
        np.save(self.folder / "reversed.npy", np.arange(15000.0))
        self.assertEqual(column(self.sweep("reverse.toml", "--variant", "sound", status=1), "verdict"), ["wrong"])

    def test_a_right_answer_needs_no_inputs(self) -> None:
        self.assertEqual(column(self.sweep("zero.toml"), "verdict"), ["ok", "ok"])

    def test_a_launch_that_the_driver_refuses_is_a_failure(self) -> None:
        rows = self.sweep("grid_sync.toml", "--set", "blocks=100000", status=1)
        self.assertEqual(column(rows, "verdict"), ["launch_failed"])

    def test_each_example_is_ok_as_init_drafts_it(self) -> None:
        self.tool("nvcc")
        for source in sorted(ROOT.glob("examples/*.cu")):
            with self.subTest(source=source.name):
                draft = self.folder / f"{source.stem}.toml"
                subprocess.run([BINARY, "init", source, "--out", draft], check=True, capture_output=True)
                self.assertEqual(set(column(self.sweep(draft), "verdict")), {"ok"})

    def test_a_killed_run_resumes(self) -> None:
        words = (CALIBRATION, "--set", "n=" + ",".join(map(str, range(1000, 1200))))
        process = subprocess.Popen(self.command(*words), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        journal = self.out / "journal.jsonl"
        while process.poll() is None and not (journal.exists() and journal.read_bytes().count(b"\n") > 20):
            time.sleep(0.01)
        process.kill()
        self.assertEqual(process.wait(), -signal.SIGKILL)
        self.assertEqual(column(self.sweep(*words, "--resume"), "verdict"), ["ok"] * 600)


class Tools(Case):
    def test_the_sanitizer_finds_what_does_not_fault(self) -> None:
        self.tool("compute-sanitizer")
        rows = self.sweep("reverse.toml", "--sanitize", status=1)
        self.assertEqual(column(rows, "verdict"), ["ok", "out_of_bounds", "wrong"])
        self.assertIn("racecheck are clean", rows[0]["detail"])

    def test_the_honest_kernels_pass_the_sanitizer(self) -> None:
        self.tool("compute-sanitizer")
        rows = self.sweep(ROOT / "experiments/awkward/sanitized.toml", "--sanitize")
        unsure = [row["variant"] for row in rows if "racecheck are clean" not in row["detail"]]
        self.assertEqual(set(unsure), {"cpu"})

    def test_a_plain_nsys_profile_shows_a_range_over_each_launch(self) -> None:
        nsys = (self.tool("nsys"), "profile", "--output=trace", "--export=sqlite", "--sample=none")
        rows = self.sweep(CALIBRATION, "--variant", "twin", under=nsys)
        self.assertEqual(column(rows, "timer"), ["gated_events"])
        count = sqlite3.connect(self.folder / "trace.sqlite").execute(
            """SELECT COUNT(*) FROM CUPTI_ACTIVITY_KIND_KERNEL kernel
               JOIN CUPTI_ACTIVITY_KIND_RUNTIME call USING (correlationId)
               JOIN NVTX_EVENTS own ON own.start <= call.start AND call.end <= own.end
               JOIN NVTX_EVENTS phase ON phase.start <= own.start AND own.end <= phase.end
               WHERE own.text = 'calibration/twin n=1000 steps=100' AND phase.text = 'measure'"""
        )
        self.assertEqual(count.fetchone(), (int(rows[0]["samples"]),))

    def test_a_plain_ncu_run_ends(self) -> None:
        ncu = (self.tool("ncu"), "--clock-control=none", "--metrics=gpu__time_duration.sum", "--launch-count=60")
        self.assertEqual(column(self.sweep("zero.toml", "--variant", "long_way", under=ncu), "verdict"), ["ok"])

    def test_profile_joins_times_and_counters(self) -> None:
        self.tool("nsys")
        self.tool("ncu")
        rows = self.sweep("profile", CALIBRATION, "--set", "n=8,1024", "--set", "steps=5000", "--counters")
        self.assertTrue((self.out / "trace.nsys-rep").exists())
        self.assertTrue(all(column(rows, "nsys_median_us")))
        self.assertEqual([round(float(row["active_lanes_pct"]) / 25) for row in rows], [1] * 3 + [4] * 3)


class Studies(Case):
    def test_each_file_gives_the_verdicts_that_it_expects(self) -> None:
        files = [
            *ROOT.glob("experiments/*.toml"),
            *ROOT.glob("experiments/awkward/*.toml"),
            *ROOT.glob("examples/**/*.toml"),
        ]
        for file in sorted(files):
            with self.subTest(file=str(file.relative_to(ROOT))):
                self.assertIn("ok", column(self.sweep(file), "verdict"))


if __name__ == "__main__":
    unittest.main()
