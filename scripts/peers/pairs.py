"""Times the distance and silhouette kernels of a sweep, then PyTorch and KeOps on the same shapes.

Needs a GPU with 80 GB, `warpsweep` on PATH, and from pip: torch, pykeops (with CUDA_PATH set).
"""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path

import torch
from beside import FILL, ROOT, Peer, Row, print_table, time_peers, tuned_rows
from torch import Tensor

Job = Callable[[], Tensor]
Distances = Callable[[Tensor, Tensor], Tensor]
# Silhouette's peers hold this many distances at a time.
CHUNK_CELLS = 2**28
# Processes that compile at once.
TEAMS = 12


def points_of(row: Row) -> Tensor:
    """Uniform whatever the row's `data` is: no peer's time depends on the values."""
    torch.manual_seed(1)
    return torch.rand(int(row["n"]), int(row["d"]), device="cuda")


def gram(rows: Tensor, points: Tensor) -> Tensor:
    squares = rows.square().sum(1)[:, None] + points.square().sum(1) - 2 * (rows @ points.T)
    return squares.clamp_min(0).sqrt()


def subtract(rows: Tensor, points: Tensor) -> Tensor:
    return (rows[:, None] - points).square().sum(2).sqrt()


def compiled(distances: Distances) -> Distances:
    # A case that ran out of recompilations would fall back to eager without a word.
    torch._dynamo.config.recompile_limit = 1000
    return torch.compile(distances, dynamic=False, fullgraph=True)


FORMS: dict[str, Callable[[], Distances]] = {
    "cdist": lambda: torch.cdist,
    "compiled Gram": lambda: compiled(gram),
    "compiled subtraction": lambda: compiled(subtract),
}


def matrix(form: str, row: Row) -> Job:
    points = points_of(row)
    return partial(FORMS[form](), points, points)


def bare_fill(row: Row) -> Job:
    """Writes the matrix and computes nothing, which no distance kernel can be expected to beat."""
    return lambda: torch.ones(int(row["n"]) ** 2, device="cuda")


def labels_of(row: Row) -> Tensor:
    skew = 3 if row["data"] == "unequal" else 1
    return (torch.rand(int(row["n"]), device="cuda") ** skew * int(row["k"])).long()


def scores(totals: Tensor, labels: Tensor, sizes: Tensor) -> Tensor:
    """From each point's total distance to each cluster."""
    own = labels[:, None]
    within = totals.gather(1, own)[:, 0] / (sizes[labels] - 1)
    nearest = (totals / sizes.clamp_min(1)).masked_fill_(sizes == 0, torch.inf).scatter_(1, own, torch.inf).amin(1)
    return ((nearest - within) / torch.maximum(nearest, within)).nan_to_num()


def in_chunks(form: str, row: Row) -> Job:
    points, labels, k = points_of(row), labels_of(row), int(row["k"])
    distances, chunk = FORMS[form](), CHUNK_CELLS // len(points)

    def job() -> Tensor:
        sizes = torch.zeros(k, device="cuda").index_add_(0, labels, torch.ones_like(points[:, 0]))
        # A product with one-hot labels costs k a pair, so many clusters are quicker by atomic additions.
        one_hot = points.new_zeros(len(points), k).scatter_(1, labels[:, None], 1) if k <= 128 else None
        parts = []
        for rows, own in zip(points.split(chunk), labels.split(chunk), strict=True):
            if one_hot is not None:
                totals = distances(rows, points) @ one_hot
            else:
                totals = rows.new_zeros(k, len(rows)).index_add_(0, labels, distances(points, rows)).T
            parts.append(scores(totals, own, sizes))
        return torch.cat(parts)

    return job


def in_keops(row: Row) -> Job:
    from pykeops.torch import LazyTensor

    points, labels, k = points_of(row), labels_of(row), int(row["k"])

    def job() -> Tensor:
        sizes = labels.bincount(minlength=k)
        clusters = points[labels.argsort()].split(sizes.tolist())
        rows = LazyTensor(points[:, None])
        totals = [rows.sqdist(LazyTensor(cluster[None])).sqrt().sum(1) for cluster in clusters]
        return scores(torch.cat(totals, 1), labels, sizes)

    return job


def torch_peers(row: Row) -> list[Peer]:
    n, d = int(row["n"]), int(row["d"])
    if row["experiment"] == "distance":
        forms = ["cdist", "compiled Gram"] + ["compiled subtraction"] * (d <= 16)
        return [Peer(form, partial(matrix, form), row) for form in forms]
    # Past this size they take many seconds, and KeOps is far ahead.
    forms = ["cdist", "compiled subtraction" if d <= 4 else "compiled Gram"] if n <= 200_000 else []
    return [Peer(form, partial(in_chunks, form), row) for form in forms]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sweep", type=Path, nargs="?", default=ROOT / "experiments/tuned.toml")
    parser.add_argument("--out", type=Path, help="a folder to keep warpsweep's run in")
    arguments = parser.parse_args()
    rows = tuned_rows(arguments.sweep, arguments.out)
    distance, silhouette = ([row for row in rows if row["experiment"] == name] for name in ("distance", "silhouette"))

    in_torch = [peer for row in rows for peer in torch_peers(row)]
    # KeOps takes a launch a cluster and keeps a point in registers, so it has no chance beyond these sizes.
    keops = [Peer("KeOps", in_keops, row) for row in silhouette if int(row["k"]) <= 128 and int(row["d"]) <= 128]
    fills = [Peer(FILL, bare_fill, row) for row in distance]
    timings = time_peers([keops, fills, *(in_torch[team::TEAMS] for team in range(TEAMS))])

    print(f"\n{rows[0]['device']}, PyTorch {torch.__version__}\n")
    print_table(distance, ["n", "d", "data"], timings)
    print()
    print_table(silhouette, ["n", "d", "k", "data"], timings)


if __name__ == "__main__":
    main()
