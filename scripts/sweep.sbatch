#!/bin/bash
# One sweep as a Slurm job array, a shard a task. See docs/clusters.md.
#
#   sbatch --array=0-3 scripts/sweep.sbatch 4 DIR FILE.toml [options of `warpsweep run`]
#
#SBATCH --job-name=warpsweep
#SBATCH --gres=gpu:1
#SBATCH --cpus-per-task=4
#SBATCH --requeue
#SBATCH --output=warpsweep-%A_%a.log
#SBATCH --open-mode=append
set -euo pipefail

if [[ $# -lt 3 || -z ${SLURM_ARRAY_TASK_ID:-} ]]; then
    echo "usage: sbatch --array=0-N sweep.sbatch SHARDS DIR FILE.toml [options], where N is SHARDS - 1" >&2
    exit 2
fi
# The count is an argument, since the array's own is 1 when a single task is submitted again.
shards=$1 folder=$2
shift 2

# A task that was given a GPU and cannot use it must fail, not skip its points.
[[ -z ${SLURM_JOB_GPUS:-} ]] || set -- "$@" --require-gpu

exec warpsweep run "$@" --shard "$SLURM_ARRAY_TASK_ID/$shards" --out "$folder/shard-$SLURM_ARRAY_TASK_ID" --resume
