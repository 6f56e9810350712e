#!/bin/bash
# Installs the last commit from its git URL and from its package, and uses each binary in an empty folder.
# Set CARGO_TARGET_DIR to reuse built dependencies.
set -euo pipefail

repository=$(git -C "$(dirname "$0")" rev-parse --show-toplevel)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$work/target} XDG_CACHE_HOME=$work/cache
cd "$work"

git clone --quiet "$repository" clone
# Cargo would take another checkout's list of built-in files for this one's.
forget() { cargo clean --quiet --release --package warpsweep --manifest-path clone/Cargo.toml; }
forget
cargo install --locked --git "file://$work/clone" --root from-git warpsweep
cargo package --locked --no-verify --manifest-path clone/Cargo.toml
mkdir package
tar -xf "$CARGO_TARGET_DIR"/package/warpsweep-*.crate -C package --strip-components=1
forget
cargo install --locked --path package --root from-package
forget
# Whatever the binaries need must now be inside them.
rm -rf clone package

for root in from-git from-package; do
    mkdir "$root/empty"
    (
        cd "$root/empty"
        ../bin/warpsweep sweep
        test -s reports/sweep/*/report.html
        ../bin/warpsweep export studies
        ../bin/warpsweep check studies/experiments/sweep.toml
    )
    echo "$root: ok"
done
