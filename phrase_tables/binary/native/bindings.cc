#include <nanobind/stl/unique_ptr.h>

#include "moses_base/native/python.hh"
#include "moses_base/native/text.hh"
#include "phrase_tables/binary/native/compact_writer.hh"
#include "phrase_tables/binary/native/table.hh"

namespace binary {
namespace {

// Lets a function that opens a table take its path as bytes, and run without the GIL.
template <class... Options>
auto WithBytesPath(TablePointer (*open)(const std::string&, Options...)) {
  return [open](nb::bytes path, Options... options) {
    std::string name(base::View(path));
    return base::WithoutGil([&] { return open(name, options...); });
  };
}

nb::bytes Find(const Table& table, nb::bytes keys) {
  std::string_view text = base::View(keys);
  std::string lines;
  base::WithoutGil([&] { table.Find(base::SplitLines(text), lines); });
  return base::Bytes(lines);
}

nb::bytes List(const Table& table, size_t part) {
  if (part >= table.parts()) throw nb::index_error();
  std::string lines;
  base::WithoutGil([&] { table.List(part, lines); });
  return base::Bytes(lines);
}

auto OnBlock(void (CompactWriter::*method)(std::string_view, size_t)) {
  return [method](CompactWriter& writer, nb::bytes block, size_t first_line) {
    std::string_view text = base::View(block);
    base::WithoutGil([&] { (writer.*method)(text, first_line); });
  };
}

nb::bytes ListWords(const Table& table) {
  std::string lines;
  table.ListWords(lines);
  return base::Bytes(lines);
}

}  // namespace
}  // namespace binary

NB_MODULE(_native, m) {
  using namespace binary;
  base::InitModule();
  nb::class_<Table>(m, "Table")
      .def("find", &Find)
      .def("list", &List)
      .def("list_words", &ListWords)
      .def("parts", &Table::parts)
      .def("longest_phrase", &Table::longest_phrase);
  nb::class_<CompactWriter>(m, "CompactWriter")
      .def(nb::init<bool, size_t>())
      .def("count", OnBlock(&CompactWriter::Count))
      .def("encode", OnBlock(&CompactWriter::Encode))
      .def("finish", [](CompactWriter& writer) {
        return base::Bytes(base::WithoutGil([&] { return writer.Finish(); }));
      });
  m.def("open_compact_phrases", WithBytesPath(&OpenCompactPhrases));
  m.def("open_compact_reordering", WithBytesPath(&OpenCompactReordering));
  m.def("open_probing", WithBytesPath(&OpenProbing));
  m.def("open_on_disk", WithBytesPath(&OpenOnDisk));
  m.def("open_tree_phrases", WithBytesPath(&OpenTreePhrases));
  m.def("open_tree_reordering", WithBytesPath(&OpenTreeReordering));
}
