#!/usr/bin/env bash
# Installs a wheel beside the lowest version that pyproject.toml allows of each dependency, and runs
# the tests on it. It needs uv. Usage: check-lowest.sh WHEEL [PYTEST ARGUMENTS]
set -euo pipefail
wheel=$(realpath "${1:?usage: $0 WHEEL [PYTEST ARGUMENTS]; make dist builds a wheel}")
shift
cd "$(dirname "$0")/.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

uv venv --quiet --python "${PYTHON:-python3}" "$scratch/venv"
export VIRTUAL_ENV=$scratch/venv
uv pip compile --quiet --resolution lowest-direct pyproject.toml \
    --extra embeddings --extra serve --extra slurm -o "$scratch/lowest.txt"
uv pip install --quiet -r "$scratch/lowest.txt" hypothesis onnx pytest reportlab
uv pip install --quiet --no-deps "$wheel"
"$scratch/venv/bin/pytest" -p no:cacheprovider "$@"
