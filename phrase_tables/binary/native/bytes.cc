#include "phrase_tables/binary/native/bytes.hh"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "moses_base/native/numbers.hh"
#include "moses_base/native/text.hh"

namespace binary {

MappedFile::MappedFile(const std::string& path) {
  int file = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  struct stat status{};
  void* start = MAP_FAILED;
  if (file >= 0 && fstat(file, &status) == 0) {
    start =
        status.st_size ? mmap(nullptr, status.st_size, PROT_READ, MAP_SHARED, file, 0) : nullptr;
  }
  int cause = errno;
  if (file >= 0) close(file);
  if (start == MAP_FAILED) {
    throw base::InputError("the binarised table's file " + path.substr(path.rfind('/') + 1) +
                           " cannot be read (" + std::strerror(cause) + "); copy all of its files");
  }
  bytes_ = {static_cast<const char*>(start), static_cast<size_t>(status.st_size)};
}

MappedFile::~MappedFile() {
  if (!bytes_.empty()) munmap(const_cast<char*>(bytes_.data()), bytes_.size());
}

uint64_t ReadBits(std::string_view bytes, uint64_t position, size_t count) {
  Require(count <= 64 && position <= 8 * bytes.size() && count <= 8 * bytes.size() - position);
  uint64_t value = 0;
  for (size_t done = 0; done < count;) {
    size_t skipped = (position + done) % 8;
    value |= uint64_t{static_cast<uint8_t>(bytes[(position + done) / 8])} >> skipped << done;
    done += 8 - skipped;
  }
  return count == 64 ? value : value & ((uint64_t{1} << count) - 1);
}

NumberedTexts::NumberedTexts(const std::string& path, Order order, char separator, uint64_t first)
    : file_(path), first_(first) {
  std::string_view all = file_.bytes();
  Require(!all.empty() && all.back() == '\n');
  texts_.resize(std::count(all.begin(), all.end(), '\n'));
  base::ForEachLine(all, [&](std::string_view line) {
    size_t cut = order == kNumberFirst ? line.find(separator) : line.rfind(separator);
    Require(cut != std::string_view::npos);
    std::string_view digits = line.substr(0, cut), text = line.substr(cut + 1);
    if (order == kTextFirst) std::swap(digits, text);
    uint64_t number;
    Require(base::ParseNumber(digits, number) && number - first < texts_.size());
    Require(texts_[number - first].data() == nullptr);
    texts_[number - first] = text;
    if (index_.Add(text) == numbers_.size()) numbers_.push_back(number);
  });
}

uint64_t ReadSetting(const MappedFile& file, std::string_view key) {
  Require(!file.bytes().empty() && file.bytes().back() == '\n');
  for (std::string_view line : base::SplitLines(file.bytes())) {
    size_t cut = line.find_first_of(" \t");
    uint64_t value;
    if (cut == key.size() && line.substr(0, cut) == key &&
        base::ParseNumber(line.substr(cut + 1), value)) {
      return value;
    }
  }
  throw base::InputError("the binarised table does not state its " + std::string(key) +
                         ", so it is damaged or from a very old Moses; make it again");
}

}  // namespace binary
