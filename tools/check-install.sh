#!/usr/bin/env bash
# Installs the project as a user would, into a new venv outside the checkout, and runs a small
# experiment from a folder that has a tuning/ of its own, and another with examples/plugin.
# Arguments: any of wheel, sdist, git.
set -euo pipefail
cd "$(dirname "$0")/.."
checkout=$PWD
bin=$(realpath "${VENV:-.venv}")/bin
make install
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

for kind in "$@"; do
    rm -rf "${scratch:?}"/*
    case $kind in
    wheel | sdist)
        PATH="$bin:$PATH" "$bin/python" -m build --no-isolation "--$kind" \
            --outdir "$scratch/dist" >"$scratch/log" 2>&1 || { cat "$scratch/log"; exit 1; }
        package=$(echo "$scratch"/dist/*)
        ;;
    git) package="git+file://$checkout" ;;
    *) echo "usage: $0 [wheel] [sdist] [git]" >&2 && exit 2 ;;
    esac
    "$bin/python" -m venv "$scratch/venv"
    "$scratch/venv/bin/pip" install --quiet --constraint requirements.lock "$package"
    mkdir -p "$scratch/lab/tuning"
    echo 'raise SystemExit("imported the lab'"'"'s tuning/")' >"$scratch/lab/tuning/__init__.py"
    PYTHONPATH=tests "$bin/python" -c 'import pathlib, sys, toy
toy.write_corpora(pathlib.Path(sys.argv[1]))' "$scratch/lab/data"
    (
        cd "$scratch/lab"
        "$scratch/venv/bin/moses-ext" init
        "$scratch/venv/bin/moses-ext" doctor >/dev/null
        "$scratch/venv/bin/moses-ext" run config.yaml --set tuning.rounds=2 2>"$scratch/log" ||
            { cat "$scratch/log"; exit 1; }
        test -s work/config/report.html
    )
    # The example plugin is built outside the checkout, against the installed header.
    cp -r examples/plugin "$scratch/plugin"
    "$scratch/venv/bin/pip" install --quiet --constraint requirements-dev.lock \
        scikit-build-core cmake ninja
    (
        cd "$scratch/lab"
        export PATH="$scratch/venv/bin:$PATH"
        pip install --quiet --no-build-isolation "$scratch/plugin"
        moses-ext plugins >"$scratch/log"
        test "$(grep -c 'lab-plugin 1.0 *ok' "$scratch/log")" = 4
        cp "$scratch/plugin/config.yaml" plugin.yaml
        moses-ext run plugin.yaml --set tuning.rounds=2 2>"$scratch/log" ||
            { cat "$scratch/log"; exit 1; }
        grep -q '"method": "known-words"' work/plugin/results.json
        grep -q '^Repetition0= ' work/plugin/systems/lab/moses.ini
        grep -q length-ratio work/plugin/systems/lab/moses.ini.reranker.json
    )
    echo "The $kind install works."
done
