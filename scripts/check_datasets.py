"""Checks the distance study against SciPy and the silhouette study against scikit-learn, on iris and digits.

Needs `warpsweep` on PATH, and from pip: scipy, scikit-learn. With no GPU, only the CPU variants are checked.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy
from scipy.spatial.distance import cdist
from sklearn import datasets, metrics

KERNELS = Path(__file__).resolve().parents[1] / "kernels"
HONEST = {
    "distance": "per_cell double_sqrt per_row tiled pitched tile_2d tile_2d_padded",
    "silhouette": "naive single_precision tiled sorted",
}


def saved_outputs(study: str, inputs: dict[str, Any], require_gpu: bool) -> dict[str, Any]:
    """Each honest variant's output on these inputs."""
    variants = ["cpu", "cpu_parallel", *HONEST[study].split(), "tuned"]
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        command = ["warpsweep", "run", str(KERNELS / study / "workload.toml"), "--variant", ",".join(variants)]
        command += ["--save-outputs", "--out", str(folder / "run"), *["--require-gpu"] * require_gpu]
        for buffer, values in inputs.items():
            numpy.save(folder / f"{buffer}.npy", values)
            command += ["--input", f"{buffer}={folder / buffer}.npy"]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        outputs = {path.name.split(".")[1]: numpy.load(path) for path in (folder / "run/outputs").iterdir()}
    missing = set(variants if require_gpu else variants[:2]) - set(outputs)
    if missing:
        sys.exit(f"{study} saved no output of {', '.join(sorted(missing))}")
    return outputs


def report(title: str, outputs: dict[str, Any], expected: Any, scale: Any) -> bool:
    """Whether every output is within 1e-5 times `scale` of what is expected."""
    errors = {variant: numpy.max(abs(found - expected) / scale) for variant, found in sorted(outputs.items())}
    print(f"{title}:", ", ".join(f"{variant} {error:.1e}" for variant, error in errors.items()))
    return all(error <= 1e-5 for error in errors.values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--require-gpu", action="store_true", help="fail unless the kernels ran too")
    require_gpu = parser.parse_args().require_gpu

    agreed = []
    for name, load in (("iris", datasets.load_iris), ("digits", datasets.load_digits)):
        values, labels = load(return_X_y=True)
        points = values.astype(numpy.float32)
        distances = cdist(points, points)
        outputs = saved_outputs("distance", {"points": points}, require_gpu)
        # Relative, so the diagonal and iris's duplicate flower must be exactly 0.
        agreed.append(report(f"{name}, distance", outputs, distances, numpy.maximum(distances, 1e-100)))

        scores = metrics.silhouette_samples(points.astype(numpy.float64), labels)
        outputs = saved_outputs("silhouette", {"points": points, "labels": labels}, require_gpu)
        agreed.append(report(f"{name}, silhouette", outputs, scores, 1))
    if not all(agreed):
        sys.exit("an error is above 1e-5")


if __name__ == "__main__":
    main()
