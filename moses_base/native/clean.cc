#include "moses_base/native/clean.hh"

#include <cstdint>
#include <cstdio>
#include <cstring>

#include "moses_base/native/text.hh"

namespace base {
namespace {

constexpr std::string_view kBom = "\xEF\xBB\xBF";

// The length of the UTF-8 character that starts `text`, or 0 if it is malformed or NUL.
size_t Decode(std::string_view text, uint32_t& code) {
  code = static_cast<uint8_t>(text[0]);
  if (code < 0x80) return code != 0;
  if (code < 0xC2 || code > 0xF4) return 0;
  size_t length = code < 0xE0 ? 2 : code < 0xF0 ? 3 : 4;
  if (text.size() < length) return 0;
  code &= 0xFF >> (length + 1);
  for (size_t i = 1; i < length; ++i) {
    if ((text[i] & 0xC0) != 0x80) return 0;
    code = code << 6 | (text[i] & 0x3F);
  }
  bool overlong = (length == 3 && code < 0x800) || (length == 4 && code < 0x10000);
  bool surrogate = code >= 0xD800 && code <= 0xDFFF;
  return overlong || surrogate || code > 0x10FFFF ? 0 : length;
}

bool IsSpace(uint32_t code) {
  if (code < 0x1680) return code <= 0x20 || code == 0x7F || code == 0x85 || code == 0xA0;
  return code == 0x1680 || (code >= 0x2000 && code <= 0x200A) || code == 0x2028 || code == 0x2029 ||
         code == 0x202F || code == 0x205F || code == 0x3000;
}

// True if these eight bytes are all printable ASCII or spaces.
bool IsPlain(const char* eight) {
  constexpr uint64_t kOnes = 0x0101010101010101ULL;
  uint64_t bytes;
  std::memcpy(&bytes, eight, 8);
  return (((bytes - 0x20 * kOnes) | (bytes + kOnes) | bytes) & 0x80 * kOnes) == 0;
}

// Returns a place up to which lines need no closer look. They have only printable ASCII, the
// letters of Latin-1, and single spaces between words. `from` is the start of any line but the
// first.
size_t EndOfUsualText(std::string_view text, size_t from, bool allows_markup) {
  using Bytes = uint8_t __attribute__((vector_size(16)));
  constexpr uint8_t kLatinLetter = 0xC3;  // The first of its two bytes.
  for (; from + sizeof(Bytes) <= text.size(); from += sizeof(Bytes)) {
    Bytes bytes, before;
    std::memcpy(&bytes, &text[from], sizeof bytes);
    std::memcpy(&before, &text[from - 1], sizeof before);
    const auto continues = (bytes & 0xC0) == 0x80;
    const auto is_ascii = ((bytes >= ' ') & (bytes <= '~')) | (bytes == '\n');
    auto odd = ~(is_ascii | continues | (bytes == kLatinLetter));
    odd |= continues ^ (before == kLatinLetter);
    odd |= (bytes <= ' ') & (before <= ' ');
    if (!allows_markup) odd |= (bytes == '|') | (bytes == '<') | (bytes == '[');
    uint64_t halves[2];
    std::memcpy(halves, &odd, sizeof halves);
    if (halves[0] | halves[1]) break;
  }
  return from;
}

struct Survey {
  int bad_byte = -1;
  bool odd_space = false;
  bool decomposed = false;
};

Survey SurveyLine(std::string_view line) {
  Survey survey;
  while (!line.empty()) {
    if (line.size() >= 8 && IsPlain(line.data())) {
      line.remove_prefix(8);
      continue;
    }
    uint32_t code;
    size_t length = Decode(line, code);
    if (length == 0) {
      survey.bad_byte = static_cast<uint8_t>(line[0]);
      break;
    }
    survey.odd_space |= code != ' ' && IsSpace(code);
    survey.decomposed |= code >= 0x300 && code <= 0x36F;
    line.remove_prefix(length);
  }
  return survey;
}

// The next two have no early exit so that the compiler vectorises them.
bool HasLooseSpaces(std::string_view line) {
  if (line.empty()) return false;
  uint8_t loose = line.front() == ' ' || line.back() == ' ';
  for (size_t i = 1; i < line.size(); ++i) loose |= (line[i - 1] == ' ') & (line[i] == ' ');
  return loose;
}

bool HasMarkup(std::string_view line) {
  uint8_t found = 0;
  for (char c : line) found |= (c == '|') | (c == '<') | (c == '[');
  return found;
}

// The first reserved token of `line`, or nothing.
std::string FindReserved(std::string_view line) {
  if (!HasMarkup(line)) return {};
  std::string squeezed;
  AppendSqueezed(line, squeezed);
  for (std::string_view word : SplitWords(squeezed)) {
    bool non_terminal = word.size() > 1 && word.front() == '[' && word.back() == ']';
    if (non_terminal || word == "<s>" || word == "</s>" || word == "<unk>" ||
        word.find('|') != std::string_view::npos) {
      return Quote(word);
    }
  }
  return {};
}

void CleanLine(std::string_view line, const CleanOptions& options, CleanBlock& block) {
  while (line.substr(0, kBom.size()) == kBom) line.remove_prefix(kBom.size());
  while (!line.empty() && line.back() == '\r') line.remove_suffix(1);
  if (line.size() > options.max_line_bytes) {
    block.faults.push_back({block.lines, "long", ""});
    return;
  }
  Survey survey = SurveyLine(line);
  if (survey.bad_byte >= 0) {
    char hex[16];
    std::snprintf(hex, sizeof hex, "0x%02X", survey.bad_byte);
    block.faults.push_back({block.lines, "encoding", hex});
    return;
  }
  if (std::string token = options.reserved ? FindReserved(line) : ""; !token.empty()) {
    block.faults.push_back({block.lines, "reserved", token});
    return;
  }
  if (survey.decomposed && block.first_decomposed < 0) block.first_decomposed = block.lines;
  if (options.tokens && (survey.odd_space || HasLooseSpaces(line))) {
    AppendSqueezed(line, block.text);
  } else {
    block.text.append(line);
  }
}

}  // namespace

void AppendSqueezed(std::string_view line, std::string& out) {
  size_t start = out.size();
  bool gap = false;
  while (!line.empty()) {
    uint32_t code;
    size_t length = Decode(line, code);
    if (length > 0 && IsSpace(code)) {
      gap = out.size() > start;
    } else {
      if (length == 0) length = 1;
      if (gap) out.push_back(' ');
      gap = false;
      out.append(line.substr(0, length));
    }
    line.remove_prefix(length);
  }
}

CleanBlock Clean(std::string_view raw, const CleanOptions& options) {
  CleanBlock block;
  block.text.reserve(raw.size());
  size_t usual_end = 0;
  ForEachLine(raw, [&](std::string_view line) {
    const size_t begin = line.data() - raw.data();
    if (usual_end < begin) usual_end = EndOfUsualText(raw, begin, !options.reserved);
    if (begin + line.size() < usual_end && line.size() <= options.max_line_bytes) {
      block.text.append(line);
    } else {
      CleanLine(line, options, block);
    }
    block.text.push_back('\n');
    ++block.lines;
  });
  return block;
}

}  // namespace base
