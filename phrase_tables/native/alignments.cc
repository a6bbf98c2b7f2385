#include "phrase_tables/native/alignments.hh"

#include <algorithm>

#include "moses_base/native/numbers.hh"
#include "phrase_tables/native/table_line.hh"

namespace tables {

void AppendLinks(std::string& out, Span<Link> links) {
  for (const Link& link : links) {
    if (&link != links.begin()) out.push_back(' ');
    base::AppendInteger(out, link.source);
    out.push_back('-');
    base::AppendInteger(out, link.target);
  }
}

void Alignments::Add(std::vector<Link>& links) {
  std::sort(links.begin(), links.end(), TargetFirst);
  links_.insert(links_.end(), links.begin(), std::unique(links.begin(), links.end()));
  ends_.push_back(links_.size());
}

void Alignments::AddPharaoh(std::string_view block) {
  std::vector<Link> links;
  base::ForEachLine(block, [&](std::string_view line) {
    links.clear();
    ForEachLink(line, SIZE_MAX, SIZE_MAX, size() + 1, [&](size_t source, size_t target) {
      if (std::max(source, target) >= kMaxSentenceWords) {
        throw base::InputError("position " + std::to_string(std::max(source, target)) +
                                   " is past the limit of 65,535 words; split the sentence",
                               size() + 1);
      }
      links.push_back({static_cast<uint16_t>(source), static_cast<uint16_t>(target)});
    });
    Add(links);
  });
}

void Alignments::Replace(std::map<size_t, std::vector<Link>> changed) {
  Alignments rebuilt;
  std::vector<Link> links;
  for (size_t pair = 0; pair < size(); ++pair) {
    auto found = changed.find(pair);
    links.assign((*this)[pair].begin(), (*this)[pair].end());
    rebuilt.Add(found == changed.end() ? links : found->second);
  }
  *this = std::move(rebuilt);
}

void Alignments::Transpose() {
  for (Link& link : links_) std::swap(link.source, link.target);
  for (size_t pair = 0; pair < size(); ++pair) {
    std::sort(links_.begin() + ends_[pair], links_.begin() + ends_[pair + 1], TargetFirst);
  }
}

void Alignments::CheckFit(const Sentences& source, const Sentences& target,
                          size_t lines_per_pair) const {
  for (size_t pair = 0; pair < size(); ++pair) {
    for (const Link& link : (*this)[pair]) {
      if (link.source < source[pair].size && link.target < target[pair].size) continue;
      std::string text;
      AppendLinks(text, {&link, 1});
      ForEachLink(text, source[pair].size, target[pair].size, (pair + 1) * lines_per_pair,
                  [](size_t, size_t) {});
    }
  }
}

}  // namespace tables
