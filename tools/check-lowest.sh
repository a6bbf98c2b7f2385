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
# A resolver's "lowest" may pass over a bound for the sake of another package, so each is pinned.
# The extra `slurm` is left out: its bound is the locked version, and it needs a newer NumPy.
"$scratch/venv/bin/python" - >"$scratch/lowest.txt" <<'PYTHON'
import re, tomllib
project = tomllib.load(open("pyproject.toml", "rb"))["project"]
extras = (project["optional-dependencies"][name] for name in ("embeddings", "serve"))
for line in sum(extras, project["dependencies"]):
    print(re.sub(r">=([\d.]+)(,<[\d.]+)?", r"==\1", line, count=1))
PYTHON
uv pip install --quiet -r "$scratch/lowest.txt" hypothesis onnx pytest reportlab
uv pip install --quiet --no-deps "$wheel"
"$scratch/venv/bin/pytest" -p no:cacheprovider "$@"
