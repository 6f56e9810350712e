"""Times the gaussian kernel of experiments/tuned_gaussian.toml, then PyTorch and KeOps on the same shapes.

Needs a GPU, `warpsweep` on PATH, and from pip: torch, pykeops (with CUDA_PATH set).
"""

import argparse
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path

import torch
from beside import ROOT, Peer, Row, print_table, time_peers, tuned_rows
from torch import Tensor

# From the windows' rows, [windows, window_i, d] and [windows, window_j, d], to their sums.
Sums = Callable[[Tensor, Tensor], Tensor]


def broadcast(left: Tensor, right: Tensor) -> Tensor:
    return (-(left[:, :, None] - right[:, None]).square()).exp().sum((1, 2, 3))


def in_keops(left: Tensor, right: Tensor) -> Tensor:
    from pykeops.torch import LazyTensor

    windows, _, d = left.shape
    if d > 32:
        # KeOps keeps a row in registers, so a wide one is quicker in pieces.
        left, right = (side.unflatten(2, (-1, 16)).transpose(1, 2).flatten(0, 1).contiguous() for side in (left, right))
    terms = (-(LazyTensor(left[:, :, None]) - LazyTensor(right[:, None])).square()).exp()
    sums: Tensor = terms.sum(-1).sum(dim=2)
    return sums.view(windows, -1).sum(1)


def prepare(sums: Sums, row: Row) -> Callable[[], Tensor]:
    """Normal values whatever the row's `data` is: no peer's time depends on them.

    A peer rounds f64 input to f32 first. That is its quickest way, and misses the tolerance on shifted data.
    """
    n, d, windows, window_i, window_j = (int(row[axis]) for axis in ("n", "d", "windows", "window_i", "window_j"))
    span = max(window_i, window_j)
    torch.manual_seed(1)
    matrix = torch.randn(n, d, device="cuda", dtype=torch.float64 if row["dtype"] == "f64" else torch.float32)
    if row["placement"] == "disjoint":
        starts = torch.arange(windows, device="cuda") * span
    else:
        starts = torch.randint(n - span + 1, (windows,), device="cuda")

    def job() -> Tensor:
        values = matrix.float()
        return sums(*(values.unfold(0, size, 1).transpose(1, 2)[starts].contiguous() for size in (window_i, window_j)))

    return job


def compiled(row: Row) -> Callable[[], Tensor]:
    return prepare(torch.compile(broadcast, dynamic=False, fullgraph=True), row)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, help="a folder to keep warpsweep's run in")
    rows = tuned_rows(ROOT / "experiments/tuned_gaussian.toml", parser.parse_args().out)

    keops = [Peer("KeOps", partial(prepare, in_keops), row) for row in rows]
    # A team for each shape that torch has to compile.
    in_torch = defaultdict(list)
    for row in rows:
        in_torch[row["windows"], row["d"]].append(Peer("torch.compile", compiled, row))
    timings = time_peers([keops, *in_torch.values()])

    print(f"\n{rows[0]['device']}, PyTorch {torch.__version__}\n")
    print_table(rows, ["n", "d", "windows", "placement", "dtype", "data", "scale"], timings)


if __name__ == "__main__":
    main()
