#include "moses_ext/decoder/native/tables/table_image.hh"

#include <sys/mman.h>

#include <algorithm>
#include <new>

#include "moses_base/native/errors.hh"

namespace decoder {

// These are Fletcher's two sums, in lanes that the compiler can add side by side.
uint64_t PageChecksum(size_t page, std::string_view bytes) {
  constexpr size_t kLanes = 4;
  using Lanes = uint64_t __attribute__((vector_size(kLanes * sizeof(uint64_t))));
  Lanes sums = {}, weighted_sums = {};
  for (; bytes.size() >= sizeof(Lanes); bytes.remove_prefix(sizeof(Lanes))) {
    Lanes words;
    std::memcpy(&words, bytes.data(), sizeof words);
    sums += words ^ words >> 32;  // Without the shift, two flipped top bits would cancel.
    weighted_sums += sums;
  }
  uint64_t checksum = base::HashCombine(base::HashBytes(bytes), page);
  for (size_t lane = 0; lane < kLanes; ++lane) {
    checksum = base::HashCombine(base::HashCombine(checksum, sums[lane]), weighted_sums[lane]);
  }
  return checksum;
}

TableImage::TableImage(int descriptor, ImageShape shape, std::string name)
    : shape_(shape), name_(std::move(name)), checked_pages_(shape.checksums) {
  if (shape.index_size == 0) return;
  size_t content_bytes = shape.runs_bytes + shape.index_size * sizeof(IndexEntry);
  size_t bytes = content_bytes + shape.checksums * sizeof(uint64_t);
  void* start = mmap(nullptr, bytes, PROT_READ, MAP_SHARED, descriptor, 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
  madvise(start, bytes, MADV_RANDOM);
  mapped_ = {static_cast<const char*>(start), bytes};
  checked_part_ = mapped_.substr(0, content_bytes);
}

TableImage::~TableImage() {
  if (!mapped_.empty()) munmap(const_cast<char*>(mapped_.data()), mapped_.size());
}

void TableImage::ReportDamage() const {
  throw base::InputError("the index " + name_ +
                         " is damaged; delete it, or run `moses-ext ini index` to build it again");
}

bool TableImage::PageIsWhole(size_t page) const {
  const auto* checksums = reinterpret_cast<const uint64_t*>(mapped_.data() + checked_part_.size());
  return checksums[page] == PageChecksum(page, checked_part_.substr(page * kPageBytes, kPageBytes));
}

bool TableImage::IsWhole() const {
  if (shape_.index_size == 0) return true;
  if (shape_.checksums == 0) return false;
  madvise(const_cast<char*>(mapped_.data()), mapped_.size(), MADV_SEQUENTIAL);
  for (size_t page = 0; page < shape_.checksums; ++page) {
    if (!PageIsWhole(page)) return false;
  }
  return true;
}

void TableImage::Check(size_t offset, size_t bytes) const {
  if (shape_.checksums == 0) return;
  for (size_t page = offset / kPageBytes; page * kPageBytes < offset + bytes; ++page) {
    if (checked_pages_[page].load(std::memory_order_relaxed)) continue;
    if (!PageIsWhole(page)) ReportDamage();
    checked_pages_[page].store(true, std::memory_order_relaxed);
  }
}

const IndexEntry& TableImage::IndexAt(size_t place) const {
  size_t offset = shape_.runs_bytes + place * sizeof(IndexEntry);
  Check(offset, sizeof(IndexEntry));
  const auto& entry = *reinterpret_cast<const IndexEntry*>(mapped_.data() + offset);
  if (entry.first == 0) ReportDamage();  // This finds blanked parts of images without checksums.
  return entry;
}

size_t TableImage::LowerBound(uint64_t hash) const {
  // Hashes are uniform, so the search starts at the expected place and touches few pages.
  constexpr size_t kFirstStep = 4, kCorrections = 2;
  size_t size = shape_.index_size;
  if (size == 0) return 0;
  auto expected = [&](uint64_t of) -> int64_t { return static_cast<__uint128_t>(of) * size >> 64; };
  size_t low = expected(hash);
  for (size_t round = 0; round < kCorrections; ++round) {
    low = std::clamp<int64_t>(low + expected(hash) - expected(IndexAt(low).first), 0, size - 1);
  }
  size_t high = low;
  for (size_t step = kFirstStep; low > 0 && IndexAt(low).first >= hash; step *= 2) {
    high = low;
    low -= std::min(low, step);
  }
  for (size_t step = kFirstStep; high < size && IndexAt(high).first < hash; step *= 2) {
    low = high;
    high = std::min(size, high + step);
  }
  while (low < high) {
    size_t middle = (low + high) / 2;
    if (IndexAt(middle).first < hash) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

void TableImage::ReadRun(size_t offset, Entries& entries) const {
  std::string_view rest = mapped_.substr(0, shape_.runs_bytes);
  auto take = [&](size_t bytes) {
    if (bytes > rest.size()) ReportDamage();
    std::string_view head(rest.data(), bytes);
    rest.remove_prefix(bytes);
    return head;
  };
  auto read = [&](auto number) {
    std::memcpy(&number, take(sizeof number).data(), sizeof number);
    return number;
  };
  take(offset);
  Check(offset, std::min(sizeof(uint32_t), rest.size()));
  uint32_t count = read(uint32_t{});
  if (count == 0 || count > rest.size() / sizeof(uint32_t)) ReportDamage();
  if (entries.empty()) entries.reserve(count);
  for (; count > 0; --count) {
    size_t target_bytes = read(uint16_t{}), links_and_flag = read(uint16_t{});
    size_t links = links_and_flag & ~size_t{kHasSparse};
    TableEntry& entry = entries.emplace_back();
    entry.scores = {take(shape_.scores * sizeof(float)).data()};
    entry.links = {reinterpret_cast<const Link*>(take(links * sizeof(Link)).data()), links};
    entry.target = take(target_bytes);
    if (links_and_flag & kHasSparse) entry.sparse = take(read(uint16_t{}));
  }
  Check(offset, shape_.runs_bytes - rest.size() - offset);
}

// Features trust the links, so an index without checksums must at least have possible ones.
void TableImage::CheckLinks(std::string_view source, const Entries& entries) const {
  int source_words = Phrase(source).size();
  for (const TableEntry& entry : entries) {
    int target_words = entry.links.size ? Phrase(entry.target).size() : 0;
    for (Link link : entry.links) {
      if (link.source >= source_words || link.target >= target_words) ReportDamage();
    }
  }
}

Entries TableImage::Find(std::string_view source) const {
  uint64_t hash = base::HashBytes(source);
  Entries entries;
  for (size_t place = LowerBound(hash); place < shape_.index_size; ++place) {
    auto [found, offset] = IndexAt(place);
    if (found != hash) break;
    ReadRun(offset, entries);
  }
  if (shape_.checksums == 0 && !name_.empty()) CheckLinks(source, entries);
  return entries;
}

std::vector<uint64_t> TableImage::Hashes() const {
  std::vector<uint64_t> hashes(shape_.index_size);
  for (size_t place = 0; place < hashes.size(); ++place) hashes[place] = IndexAt(place).first;
  hashes.erase(std::unique(hashes.begin(), hashes.end()), hashes.end());
  return hashes;
}

bool TableImage::HasLonger(std::string_view source) const {
  uint64_t hash = PrefixHash(source);
  size_t place = LowerBound(hash);
  return place < shape_.index_size && IndexAt(place).first == hash;
}

}  // namespace decoder
