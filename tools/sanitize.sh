#!/bin/sh
# Runs the decoder's quick tests on a copy of the project whose decoder, reordering classifiers and
# line reader are built with ASan and UBSan. The other compiled modules are the installed ones.
# Usage, with the development environment active: tools/sanitize.sh [pytest's arguments]
set -eu
cd "$(dirname "$0")/.."
build=$PWD/build/sanitize
copy=$build/copy
modules="moses_base moses_ext_decoder phrase_tables_reordering"
[ $# -gt 0 ] || set -- tests/decoder/test_brute_force.py tests/decoder/test_features.py \
  tests/decoder/test_inputs.py tests/decoder/test_decode.py tests/itg/test_chart.py \
  -k "not executable and not threads"

cmake -S . -B "$build" -G Ninja -DMOSES_EXT_SANITIZE=ON \
  -DPython_EXECUTABLE="$(command -v python)"
cmake --build "$build" --target $modules
rm -rf "$copy"
mkdir "$copy"
tar --exclude='*.so' -cf - moses_base moses_ext phrase_tables tuning | tar -C "$copy" -xf -
for native in $(find moses_base moses_ext phrase_tables tuning -type d -name native); do
  package=$(dirname "$native")
  script="import $(echo "$package" | tr / .)._native as module; print(module.__file__)"
  cp "$(python -c "$script")" "$copy/$package/"
done
for module in $modules; do
  # CMake would keep a file that was copied in the second in which it linked the new one.
  CMAKE_INSTALL_ALWAYS=1 cmake --install "$build" --prefix "$copy" --component "$module"
done

# Python itself is not built with ASan, so its run time and the C++ library are loaded first. With
# -S and -P, neither an editable install nor the current folder can come before the copy.
search_path=$copy:$(python -P -c 'import sys; print(":".join(sys.path))')
compiler=${CXX:-c++}
LD_PRELOAD="$("$compiler" -print-file-name=libasan.so) $("$compiler" -print-file-name=libstdc++.so)" \
  ASAN_OPTIONS=detect_leaks=0 UBSAN_OPTIONS=print_stacktrace=1 PYTHONPATH=$search_path \
  exec python -S -P -m pytest -p no:cacheprovider --capture=sys "$@"
