// What every bindings.cc needs. No other C++ file includes Python's headers.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <cstring>
#include <string_view>
#include <utility>
#include <vector>

#include "moses_base/native/errors.hh"
#include "moses_base/native/threads.hh"

namespace nb = nanobind;

namespace base {

using ReleaseGil = nb::call_guard<nb::gil_scoped_release>;

template <class T>
using Array = nb::ndarray<nb::numpy, T, nb::ndim<1>, nb::c_contig>;
template <class T>
using Matrix = nb::ndarray<nb::numpy, T, nb::ndim<2>, nb::c_contig>;

// Call first in NB_MODULE: connects InputError and Ctrl-C to Python.
inline void InitModule() {
  interrupt_check = [] {
    nb::gil_scoped_acquire gil;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
  };
  nb::register_exception_translator([](const std::exception_ptr& thrown, void*) {
    try {
      std::rethrow_exception(thrown);
    } catch (const InputError& error) {
      nb::object type = nb::module_::import_("moses_base.errors").attr("InputError");
      // A message may quote a piece of input that was cut inside a character.
      nb::object message =
          nb::steal(PyUnicode_DecodeUTF8(error.what(), std::strlen(error.what()), "replace"));
      nb::object line = error.line() ? nb::cast(error.line()) : nb::none();
      PyErr_SetObject(type.ptr(), type(message, nb::none(), line).ptr());
    }
  });
}

// Needs the GIL; the view does not, and lives as long as `bytes`.
inline std::string_view View(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

inline nb::bytes Bytes(std::string_view text) { return nb::bytes(text.data(), text.size()); }

// Runs `work` with the GIL released and returns its result.
template <class Work>
auto WithoutGil(Work&& work) {
  nb::gil_scoped_release release;
  return work();
}

// Hands a vector to NumPy without copying it.
template <class T>
Array<T> ToArray(std::vector<T>&& values) {
  auto* owned = new std::vector<T>(std::move(values));
  nb::capsule owner(owned, [](void* p) noexcept { delete static_cast<std::vector<T>*>(p); });
  return Array<T>(owned->data(), {owned->size()}, owner);
}

}  // namespace base
