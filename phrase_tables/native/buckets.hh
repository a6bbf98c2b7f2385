// Phrase instances sorted into buckets, in memory up to a budget and on disk beyond it.
#pragma once

#include <cstdint>
#include <mutex>
#include <vector>

#include "phrase_tables/native/extract.hh"

namespace tables {

// Any number of threads may add and take. The order within a bucket is arbitrary.
class Buckets {
 public:
  // `file` is the descriptor of an empty temporary file, which stays the caller's.
  Buckets(size_t count, size_t budget_bytes, int file);

  // instances[i] goes to bucket destinations[i].
  void Add(const std::vector<Instance>& instances, const std::vector<uint32_t>& destinations);
  // Empties a bucket, and gives its memory and its room in the file to later additions.
  std::vector<Instance> Take(size_t bucket);

  size_t spilled_bytes() const { return file_pages_ * kPageBytes; }

 private:
  static constexpr size_t kPageInstances = 512;
  static constexpr size_t kPageBytes = kPageInstances * sizeof(Instance);

  using Page = std::vector<Instance>;
  struct Bucket {
    Page open;
    std::vector<Page> full;
    std::vector<size_t> spilled;  // Page numbers in the file.
  };

  void Retire(Bucket& bucket);

  std::mutex mutex_;
  std::vector<Bucket> buckets_;
  size_t free_pages_;  // What is left of the budget.
  std::vector<Page> spare_;
  int file_;
  size_t file_pages_ = 0;
  std::vector<size_t> file_gaps_;
};

}  // namespace tables
