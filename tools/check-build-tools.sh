#!/bin/sh
# Says what is missing for a build, before pip spends minutes finding out. Takes the Python to use.
python=${1:-python3}
missing() {
    echo "error: $1. On Debian or Ubuntu: sudo apt-get install $2" >&2
    exit 1
}
"$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null ||
    missing "needs Python 3.11 or later; name it with make PYTHON=..." python3
"$python" -c 'import ensurepip' 2>/dev/null || missing "Python cannot make a venv" python3-venv
include=$("$python" -c 'import sysconfig; print(sysconfig.get_path("include"))')
[ -f "$include/Python.h" ] || missing "Python's headers are missing" python3-dev
printf '#include <charconv>\nvoid f(char* p, double x) { std::from_chars(p, p, x); }\n' |
    ${CXX:-c++} -std=c++17 -fsyntax-only -x c++ - 2>/dev/null ||
    missing "needs a C++17 compiler with the library of GCC 11 or later; name it with CXX=..." g++
