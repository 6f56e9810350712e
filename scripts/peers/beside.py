"""What the scripts that time other libraries beside `tuned` share."""

import csv
import math
import multiprocessing
import statistics
import subprocess
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch

ROOT = Path(__file__).resolve().parents[2]
Row = dict[str, str]
# About 10 ms.
GATE_CYCLES = 20_000_000
# The name of a job that is no peer, and gets a column of its own.
FILL = "a bare fill"


@dataclass
class Peer:
    """`prepare(row)` puts the row's inputs on the card, and returns the job: a function that returns a tensor."""

    name: str
    prepare: Callable[[Row], Callable[[], Any]]
    row: Row


@dataclass
class Timing:
    peer: Peer
    median_us: float
    kernels_us: float
    checksum: float


def tuned_rows(sweep: Path, out: Path | None) -> list[Row]:
    """Runs a sweep, into `out` if given, and returns the results of `tuned`."""
    with tempfile.TemporaryDirectory() as temporary:
        folder = out or Path(temporary)
        subprocess.run(["warpsweep", "run", sweep, "--require-gpu", "--out", folder], check=True)
        with (folder / "results.csv").open(newline="") as file:
            return [row for row in csv.DictReader(file) if row["variant"] == "tuned"]


def sample_us(job: Callable[[], Any]) -> tuple[float, float]:
    """From a cold cache: the first kernel's start to the last one's end, and the same without the gaps.

    As in warpsweep, the job is queued behind a gate, so the host leaves gaps only where the peer waits for the card.
    """
    torch.zeros(2**26, device="cuda").sum()
    torch.cuda.synchronize()
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
        torch.cuda._sleep(GATE_CYCLES)
        job()
        torch.cuda.synchronize()
    events = profile.profiler.kineto_results.events()
    on_card = (event for event in events if event.device_type() == torch.autograd.DeviceType.CUDA)
    spans = [(event.start_ns(), event.end_ns()) for event in on_card if "spin_kernel" not in event.name()]
    starts, ends = zip(*spans, strict=True)
    return (max(ends) - min(starts)) / 1e3, (sum(ends) - sum(starts)) / 1e3


def time_team(team: list[Peer], ready: Any, card: Any) -> list[Timing]:
    try:
        jobs = [peer.prepare(peer.row) for peer in team]
        checksums = []
        for job in jobs:
            checksums.append(job().flatten()[: 2**20].abs().mean().item())
            torch.cuda.empty_cache()
        sample_us(lambda: torch.zeros(1, device="cuda"))
        torch.cuda.empty_cache()
    finally:
        ready.wait()

    timings = []
    with card:
        for peer, job, checksum in zip(team, jobs, checksums, strict=True):
            samples = [sample_us(job)]
            while len(samples) < 5 and sum(span for span, _ in samples) < 1e5:
                samples.append(sample_us(job))
            span, kernels = map(statistics.median, zip(*samples, strict=True))
            timings.append(Timing(peer, span, kernels, checksum))
            torch.cuda.empty_cache()
    return timings


def time_peers(teams: list[list[Peer]]) -> list[Timing]:
    """Each team compiles in a process of its own, all at once. Then they take turns on the card.

    KeOps builds in one shared folder, so its peers belong in one team. Call this before CUDA is started.
    """
    context = multiprocessing.get_context("fork")
    with context.Manager() as manager, ProcessPoolExecutor(len(teams), context) as pool:
        ready, card = manager.Barrier(len(teams)), manager.Lock()
        futures = [pool.submit(time_team, team, ready, card) for team in teams]
        return [timing for future in futures for timing in future.result()]


def print_table(rows: list[Row], columns: list[str], timings: list[Timing]) -> None:
    """A Markdown table of each row beside its peers, the best first."""
    headings = [*columns, "`tuned`, ms"]
    if any(timing.peer.name == FILL and timing.peer.row in rows for timing in timings):
        headings.append(f"{FILL}, ms")
    headings += ["of the limit", "over the best peer", "over its kernels alone", "peers, ms"]
    print("|", " | ".join(headings), "|")
    print("|---" * len(headings) + "|")
    for row in rows:
        beside = sorted((timing for timing in timings if timing.peer.row == row), key=lambda timing: timing.median_us)
        peers = [timing for timing in beside if timing.peer.name != FILL]
        if not all(math.isclose(timing.checksum, peers[0].checksum, rel_tol=0.01) for timing in peers):
            raise SystemExit(f"the peers disagree: {peers}")
        ours = float(row["median_us"])
        cells = [
            *(row[column] for column in columns),
            f"{ours / 1e3:.4g}",
            *(f"{timing.median_us / 1e3:.3g}" for timing in beside if timing.peer.name == FILL),
            f"{float(row['pct_of_limit']):.0f}%",
            f"{peers[0].median_us / ours:.1f}×",
            f"{min(timing.kernels_us for timing in peers) / ours:.1f}×",
            "; ".join(f"{timing.peer.name} {timing.median_us / 1e3:.3g}" for timing in peers),
        ]
        print("|", " | ".join(cells), "|")
