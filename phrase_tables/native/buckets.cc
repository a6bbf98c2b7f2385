#include "phrase_tables/native/buckets.hh"

#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace tables {
namespace {

// Repeats pread or pwrite until all bytes have moved.
template <class Call>
void Transfer(Call call, int file, Instance* instances, size_t bytes, size_t offset) {
  for (size_t done = 0; done < bytes;) {
    ssize_t moved =
        call(file, reinterpret_cast<char*>(instances) + done, bytes - done, offset + done);
    if (moved < 0 && errno == EINTR) continue;
    if (moved <= 0) throw std::system_error(moved < 0 ? errno : EIO, std::generic_category());
    done += moved;
  }
}

}  // namespace

Buckets::Buckets(size_t count, size_t budget_bytes, int file)
    : buckets_(count),
      free_pages_(std::max(budget_bytes / kPageBytes, count) - count),
      file_(file) {}

void Buckets::Add(const std::vector<Instance>& instances,
                  const std::vector<uint32_t>& destinations) {
  std::lock_guard lock(mutex_);
  for (size_t i = 0; i < instances.size(); ++i) {
    Bucket& bucket = buckets_[destinations[i]];
    if (bucket.open.capacity() == 0 && !spare_.empty()) {
      bucket.open = std::move(spare_.back());
      spare_.pop_back();
    }
    bucket.open.reserve(kPageInstances);
    bucket.open.push_back(instances[i]);
    if (bucket.open.size() == kPageInstances) Retire(bucket);
  }
}

void Buckets::Retire(Bucket& bucket) {
  if (free_pages_ > 0) {
    --free_pages_;
    bucket.full.emplace_back().swap(bucket.open);
    return;
  }
  if (file_gaps_.empty()) file_gaps_.push_back(file_pages_++);
  bucket.spilled.push_back(file_gaps_.back());
  file_gaps_.pop_back();
  Transfer(pwrite, file_, bucket.open.data(), kPageBytes, bucket.spilled.back() * kPageBytes);
  bucket.open.clear();
}

std::vector<Instance> Buckets::Take(size_t index) {
  Bucket bucket;
  {
    std::lock_guard lock(mutex_);
    std::swap(bucket, buckets_[index]);
  }
  std::vector<Instance> instances;
  instances.reserve((bucket.spilled.size() + bucket.full.size() + 1) * kPageInstances);
  instances.resize(bucket.spilled.size() * kPageInstances);
  for (size_t i = 0; i < bucket.spilled.size(); ++i) {
    Transfer(pread, file_, &instances[i * kPageInstances], kPageBytes,
             bucket.spilled[i] * kPageBytes);
  }
  for (const Page& page : bucket.full) instances.insert(instances.end(), page.begin(), page.end());
  instances.insert(instances.end(), bucket.open.begin(), bucket.open.end());

  std::lock_guard lock(mutex_);
  free_pages_ += bucket.full.size();
  // Kept rather than freed: the allocator would not hand them to another thread.
  for (Page& page : bucket.full) spare_.emplace_back(std::move(page)).clear();
  file_gaps_.insert(file_gaps_.end(), bucket.spilled.begin(), bucket.spilled.end());
  return instances;
}

}  // namespace tables
