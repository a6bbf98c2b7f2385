#!/bin/sh
# Runs tests/fuzz/harness.py on a copy of the project whose C++ is built with ASan and UBSan.
# Usage, with the development environment active: tests/fuzz/sanitized.sh [harness.py's arguments]
set -eu
root=$(cd "$(dirname "$0")/../.." && pwd)
build=${SANITIZED_BUILD:-$root/build/sanitized}
compiler=${CXX:-g++}
checks="-fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all"

cmake -S "$root" -B "$build" -G Ninja -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_COMPILER="$compiler" \
  -DPython_EXECUTABLE="$(command -v python)" \
  -DCMAKE_CXX_FLAGS="-O1 -g1 -DNDEBUG -D_GLIBCXX_ASSERTIONS $checks -fno-sanitize=alignment,vptr"
cmake --build "$build"
rm -rf "$build/copy"
mkdir "$build/copy"
tar -C "$root" --exclude='*.so' -cf - moses_base moses_ext phrase_tables tuning |
  tar -C "$build/copy" -xf -
cmake --install "$build" --prefix "$build/copy"

# Python itself is not built with ASan, so its run time and the C++ library are loaded first.
LD_PRELOAD="$("$compiler" -print-file-name=libasan.so) $("$compiler" -print-file-name=libstdc++.so)" \
  ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1 UBSAN_OPTIONS=print_stacktrace=1 \
  PYTHONPATH="$build/copy" exec python "$root/tests/fuzz/harness.py" "$@"
