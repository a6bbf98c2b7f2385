// The line reader's inner loop, and the project's one definition of white space.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace base {

struct CleanOptions {
  bool tokens;    // Reduce white space to single spaces between words.
  bool reserved;  // Report tokens that mean something to Moses or to a language model.
  size_t max_line_bytes;
};

struct Fault {
  size_t line;         // Counted from 0 within the block.
  std::string reason;  // "encoding", "long" or "reserved".
  std::string detail;  // The offending byte or token.
};

struct CleanBlock {
  std::string text;  // Faulty lines are left empty, so that numbers stay in step.
  size_t lines = 0;
  std::vector<Fault> faults;
  long first_decomposed = -1;  // The first line with a combining accent.
};

// `raw` holds whole lines, each ended by LF. Drops BOMs at their starts and CRs at their ends.
CleanBlock Clean(std::string_view raw, const CleanOptions& options);

// Appends the words of `line` with one space between them. White space is the ASCII control
// characters and Unicode's White_Space property.
void AppendSqueezed(std::string_view line, std::string& out);

}  // namespace base
