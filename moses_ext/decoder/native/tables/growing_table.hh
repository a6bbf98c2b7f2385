// A table that gains further images while it is in use. It serves a binary table whose entries are
// looked up sentence by sentence.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <shared_mutex>

#include "moses_ext/decoder/native/tables/table_image.hh"

namespace decoder {

class GrowingTable final : public StoredTable {
 public:
  void Add(std::shared_ptr<const TableImage> image) {
    std::unique_lock lock(mutex_);
    for (uint64_t hash : image->Hashes()) places_.emplace(hash, image.get());
    longest_ = std::max(longest_, image->max_source_length());
    images_.push_back(std::move(image));
  }

  Entries Find(std::string_view source) const override {
    std::shared_lock lock(mutex_);
    Entries entries;
    for (auto [at, end] = places_.equal_range(base::HashBytes(source)); at != end; ++at) {
      Entries more = at->second->Find(source);
      entries.insert(entries.end(), more.begin(), more.end());
    }
    return entries;
  }

  bool HasLonger(std::string_view source) const override {
    std::shared_lock lock(mutex_);
    return places_.find(PrefixHash(source)) != places_.end();
  }

  size_t max_source_length() const override {
    std::shared_lock lock(mutex_);
    return longest_;
  }

 private:
  mutable std::shared_mutex mutex_;
  std::vector<std::shared_ptr<const TableImage>> images_;
  std::multimap<uint64_t, const TableImage*> places_;
  size_t longest_ = 0;
};

}  // namespace decoder
