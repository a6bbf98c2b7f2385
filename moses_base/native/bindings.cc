#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include "moses_base/native/clean.hh"
#include "moses_base/native/python.hh"

NB_MODULE(_native, m) {
  base::InitModule();
  m.def("clean", [](nb::bytes raw, bool tokens, bool reserved, size_t max_line_bytes) {
    std::string_view text = base::View(raw);
    base::CleanBlock block =
        base::WithoutGil([&] { return base::Clean(text, {tokens, reserved, max_line_bytes}); });
    nb::list faults;
    for (const base::Fault& fault : block.faults) {
      faults.append(nb::make_tuple(fault.line, fault.reason, base::Bytes(fault.detail)));
    }
    return nb::make_tuple(base::Bytes(block.text), block.lines, faults, block.first_decomposed);
  });
  m.def("squeeze", [](std::string_view line) {
    std::string out;
    base::AppendSqueezed(line, out);
    return out;
  });
}
