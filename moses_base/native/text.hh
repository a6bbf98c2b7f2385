// Walking through blocks from moses_base.reader: whole lines of valid UTF-8, each ended by LF.
// In a block read with `tokens`, words are separated by exactly one space.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace base {

// Removes and returns the text before the first `separator`, or all of it.
inline std::string_view TakeUntil(std::string_view& text, char separator) {
  size_t end = text.find(separator);
  std::string_view head = text.substr(0, end);
  text.remove_prefix(end == std::string_view::npos ? text.size() : end + 1);
  return head;
}

template <class Visit>
void ForEachLine(std::string_view block, Visit&& visit) {
  while (!block.empty()) visit(TakeUntil(block, '\n'));
}

template <class Visit>
void ForEachWord(std::string_view line, Visit&& visit) {
  // Words are too short for memchr to pay.
  for (const char *at = line.data(), *end = at + line.size(); at < end; ++at) {
    const char* start = at;
    while (at < end && *at != ' ') ++at;
    if (at > start) visit(std::string_view(start, at - start));
  }
}

inline std::vector<std::string_view> SplitLines(std::string_view block) {
  std::vector<std::string_view> lines;
  ForEachLine(block, [&](std::string_view line) { lines.push_back(line); });
  return lines;
}

inline std::vector<std::string_view> SplitWords(std::string_view line) {
  std::vector<std::string_view> words;
  ForEachWord(line, [&](std::string_view word) { words.push_back(word); });
  return words;
}

// A piece of input for an error message, shortened if it is long.
inline std::string Quote(std::string_view text) {
  constexpr size_t kLongest = 60;
  return "'" + std::string(text.substr(0, kLongest)) + (text.size() > kLongest ? "...'" : "'");
}

}  // namespace base
