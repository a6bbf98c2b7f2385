#!/bin/sh
# The image's install steps, for any Debian or Ubuntu root. Run as root.
#   install.sh runtime          what is needed to run, and the user `moses`
#   install.sh build CHECKOUT   compiles the checkout into /opt/moses-ext
set -eu
export DEBIAN_FRONTEND=noninteractive

packages() {
    apt-get update
    apt-get install --yes --no-install-recommends "$@"
    rm -rf /var/lib/apt/lists/*
}

case ${1:-} in
runtime)
    # perl and libgomp1 are for a lab's mounted mert-moses.pl and fast_align.
    packages python3 ca-certificates perl libgomp1 util-linux
    id moses >/dev/null 2>&1 || useradd --create-home moses
    mkdir -p /data
    chown moses: /data
    ;;
build)
    packages python3 python3-venv python3-dev ca-certificates g++ make
    python3 -m venv /tmp/builder
    /tmp/builder/bin/pip install --no-cache-dir --constraint "$2/requirements-dev.lock" \
        scikit-build-core nanobind cmake ninja
    PATH=/tmp/builder/bin:$PATH pip wheel --no-deps --no-build-isolation --wheel-dir /tmp/wheel "$2"
    python3 -m venv /opt/moses-ext
    /opt/moses-ext/bin/pip install --no-cache-dir --no-deps -r "$2/requirements.lock" /tmp/wheel/*.whl
    install -m 755 "$2/docker/entrypoint.sh" /opt/moses-ext/bin/entrypoint
    ;;
*)
    echo "usage: install.sh runtime | build CHECKOUT" >&2
    exit 2
    ;;
esac
