// Numbers in text, independent of the locale.
#pragma once

#include <charconv>
#include <string>
#include <string_view>
#include <system_error>

namespace base {

// True if all of `text` is one number. Floating-point types also accept inf and nan.
template <class Number>
bool ParseNumber(std::string_view text, Number& value) {
  if (text.size() > 1 && text[0] == '+' && text[1] != '-') text.remove_prefix(1);
  auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size();
}

// As printf's %g. Moses prints six digits.
inline void AppendFloat(std::string& out, double value, int digits = 6) {
  char text[32];
  out.append(
      text, std::to_chars(text, text + sizeof text, value, std::chars_format::general, digits).ptr);
}

inline void AppendInteger(std::string& out, long long value) {
  char text[24];
  out.append(text, std::to_chars(text, text + sizeof text, value).ptr);
}

}  // namespace base
