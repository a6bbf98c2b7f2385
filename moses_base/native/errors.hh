#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>

namespace base {

// Bad input. Reaches Python as moses_base.errors.InputError, where `blame` adds the file.
// The message gives the bad value and the remedy. Lines count from 1; 0 means no line.
class InputError : public std::runtime_error {
 public:
  explicit InputError(const std::string& message, size_t line = 0)
      : std::runtime_error(message), line_(line) {}
  size_t line() const { return line_; }

 private:
  size_t line_;
};

}  // namespace base
