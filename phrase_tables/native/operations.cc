#include "phrase_tables/native/operations.hh"

#include <algorithm>
#include <numeric>
#include <set>

#include "moses_base/native/numbers.hh"

namespace tables {
namespace {

// A cept holds the positions of words that links connect, directly or through each other.
struct Cept {
  std::vector<size_t> source, target;
};

// The cepts in the order of their first target words. An unlinked target word is a cept by itself.
std::vector<Cept> FindCepts(Span<Link> links, size_t sources, size_t targets) {
  // This is a union-find forest over the target words and then the source words. The root of a
  // tree is its first word.
  std::vector<size_t> parent(targets + sources);
  std::iota(parent.begin(), parent.end(), 0);
  auto root = [&](size_t node) {
    while (parent[node] != node) node = parent[node] = parent[parent[node]];
    return node;
  };
  for (Link link : links) {
    size_t one = root(link.target), other = root(targets + link.source);
    parent[std::max(one, other)] = std::min(one, other);
  }
  std::vector<Cept> cepts(targets);
  for (size_t j = 0; j < targets; ++j) cepts[root(j)].target.push_back(j);
  for (size_t i = 0; i < sources; ++i) {
    if (size_t first = root(targets + i); first < targets) cepts[first].source.push_back(i);
  }
  auto is_empty = [](const Cept& cept) { return cept.target.empty(); };
  cepts.erase(std::remove_if(cepts.begin(), cepts.end(), is_empty), cepts.end());
  return cepts;
}

void AppendJoined(std::string& out, const std::vector<size_t>& positions, Words sentence,
                  const base::Vocabulary& names) {
  for (size_t position : positions) {
    out.append(position == positions[0] ? "" : "^_^").append(names[sentence[position]]);
  }
}

// Walks over a source sentence, and writes the operations that take it from word to word.
class SourceWalk {
 public:
  SourceWalk(Words words, const base::Vocabulary& names, Span<Link> links, std::string& out)
      : words_(words), names_(names), out_(out), is_linked_(words.size), is_done_(words.size + 1) {
    for (Link link : links) is_linked_[link.source] = true;
    PassUnlinkedWords();
  }

  void MoveTo(size_t position) {
    if (at_ < position) {
      if (!is_done_[at_]) LeaveGap();
      if (at_ != frontier_) out_.append("_JMP_FWD_ ");
      at_ = at_ == frontier_ ? position : frontier_;
    }
    if (position < at_) {
      if (at_ < frontier_ && !is_done_[at_]) LeaveGap();
      JumpBack(position);
    }
    if (at_ < position) LeaveGap();
    at_ = position;
  }

  // Call this once the operation of the current word is written.
  void Advance() {
    is_done_[at_++] = true;
    PassUnlinkedWords();
  }

 private:
  void LeaveGap() {
    out_.append("_INS_GAP_ ");
    open_gaps_.insert(at_);
  }

  // Goes to the last open gap that starts at or before `position`. Gaps count from the right.
  void JumpBack(size_t position) {
    auto gap = std::prev(open_gaps_.upper_bound(position));
    out_.append("_JMP_BCK_");
    base::AppendInteger(out_, std::distance(gap, open_gaps_.end()));
    out_.push_back(' ');
    at_ = *gap;
    if (at_ == position) open_gaps_.erase(gap);
  }

  void PassUnlinkedWords() {
    for (; at_ < words_.size && !is_linked_[at_]; is_done_[at_++] = true) {
      out_.append("_INS_").append(names_[words_[at_]]).push_back(' ');
    }
    frontier_ = std::max(frontier_, at_);
  }

  Words words_;
  const base::Vocabulary& names_;
  std::string& out_;
  std::vector<bool> is_linked_, is_done_;
  std::set<size_t> open_gaps_;  // Every run of skipped words starts at one of these.
  size_t at_ = 0;
  size_t frontier_ = 0;  // The position after the rightmost word that is done.
};

}  // namespace

OperationWriter::OperationWriter(const Sentences& source, const Sentences& target,
                                 const Alignments& links)
    : corpus_{source, target, links}, is_copied_once_(source.vocabulary().size()) {
  std::vector<bool> has_link(source.vocabulary().size());
  for (size_t pair = 0; pair < links.size(); ++pair) {
    std::vector<size_t> links_of_target(target[pair].size);
    for (Link link : links[pair]) ++links_of_target[link.target];
    for (Link link : links[pair]) {
      WordId word = source[pair][link.source];
      bool is_copy = source.vocabulary()[word] == target.vocabulary()[target[pair][link.target]];
      is_copied_once_[word] = !has_link[word] && is_copy && links_of_target[link.target] == 1;
      has_link[word] = true;
    }
  }
}

std::string OperationWriter::Lines(size_t begin, size_t end) const {
  const base::Vocabulary& source_names = corpus_.source.vocabulary();
  const base::Vocabulary& target_names = corpus_.target.vocabulary();
  std::string out;
  for (size_t pair = begin; pair < std::min(end, corpus_.links.size()); ++pair) {
    Words source = corpus_.source[pair], target = corpus_.target[pair];
    if (source.size == 0 || target.size == 0) continue;
    SourceWalk walk(source, source_names, corpus_.links[pair], out);
    for (const Cept& cept : FindCepts(corpus_.links[pair], source.size, target.size)) {
      if (cept.source.empty()) {
        out.append("_DEL_").append(target_names[target[cept.target[0]]]).push_back(' ');
      }
      for (size_t position : cept.source) {
        walk.MoveTo(position);
        if (position != cept.source[0]) {
          out.append("_CONT_CEPT_");
        } else if (is_copied_once_[source[position]]) {
          out.append("_TRANS_SLF_");
        } else {
          AppendJoined(out.append("_TRANS_"), cept.target, target, target_names);
          AppendJoined(out.append("_TO_"), cept.source, source, source_names);
        }
        out.push_back(' ');
        walk.Advance();
      }
    }
    out.back() = '\n';
  }
  return out;
}

}  // namespace tables
