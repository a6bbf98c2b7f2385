// One line of a Moses phrase or reordering table, as read in the reader's "fields" mode:
//   source ||| target ||| scores ||| alignment ||| counts ||| sparse features ||| properties
#pragma once

#include <array>
#include <cmath>
#include <string_view>
#include <vector>

#include "moses_base/native/errors.hh"
#include "moses_base/native/numbers.hh"
#include "moses_base/native/text.hh"

namespace tables {

enum Field { kSource, kTarget, kScores, kAlignment, kCounts, kSparse, kProperties, kFieldLimit };

// Views into the line, without the spaces around them. Absent fields are empty.
struct TableLine {
  std::array<std::string_view, kFieldLimit> fields;
  size_t size = 0;

  explicit TableLine(std::string_view line) {
    for (bool more = true; more;) {
      size_t end = size + 1 < kFieldLimit ? line.find("|||") : std::string_view::npos;
      std::string_view field = line.substr(0, end);
      if (!field.empty() && field.front() == ' ') field.remove_prefix(1);
      if (!field.empty() && field.back() == ' ') field.remove_suffix(1);
      fields[size++] = field;
      more = end != std::string_view::npos;
      if (more) line.remove_prefix(end + 3);
    }
  }

  std::string_view operator[](Field field) const { return fields[field]; }
};

// Appends the finite numbers of a field to `values`. `line` is for the error.
inline void ParseNumbers(std::string_view field, size_t line, std::vector<double>& values) {
  base::ForEachWord(field, [&](std::string_view word) {
    double value;
    if (!base::ParseNumber(word, value) || !std::isfinite(value)) {
      throw base::InputError(base::Quote(word) + " is not a number; write scores as 0.25 or 1e-05",
                             line);
    }
    values.push_back(value);
  });
}

// Calls visit(source position, target position) for each link of a field such as "0-0 1-2".
// The lengths are those of the two sides, in words.
template <class Visit>
void ForEachLink(std::string_view field, size_t source_length, size_t target_length, size_t line,
                 Visit&& visit) {
  base::ForEachWord(field, [&](std::string_view link) {
    std::string_view rest = link;
    size_t source, target;
    if (!base::ParseNumber(base::TakeUntil(rest, '-'), source) ||
        !base::ParseNumber(rest, target)) {
      throw base::InputError(base::Quote(link) + " is not a link; write links as 0-0 1-2", line);
    }
    if (source >= source_length || target >= target_length) {
      throw base::InputError("the link " + base::Quote(link) + " lies outside the pair of " +
                                 std::to_string(source_length) + " and " +
                                 std::to_string(target_length) +
                                 " words; links are source-target and count from 0",
                             line);
    }
    visit(source, target);
  });
}

}  // namespace tables
