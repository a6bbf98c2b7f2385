#include "phrase_tables/native/giza.hh"

#include "moses_base/native/errors.hh"
#include "moses_base/native/numbers.hh"

namespace tables {
namespace {

uint64_t Extend(uint64_t hash, std::string_view word) {
  return base::HashCombine(hash, base::HashBytes(word));
}

}  // namespace

void GizaReader::Add(std::string_view block) {
  base::ForEachLine(block, [&](std::string_view line) {
    ++line_;
    if (line.empty() && filled_ % 3 == 0) return;  // Between pairs, or at the end.
    size_t part = filled_++ % 3;
    if (part == 0) return ReadHeader(line);
    if (part == 2) return ReadLinks(line);
    plain_length_ = 0;
    uint64_t& hash = plain_hashes_.emplace_back(0);
    base::ForEachWord(line, [&](std::string_view word) {
      hash = Extend(hash, word);
      ++plain_length_;
    });
  });
}

void GizaReader::ReadHeader(std::string_view line) const {
  std::string expected = "# Sentence pair (" + std::to_string(alignments_.size() + 1) + ")";
  if (line.substr(0, expected.size()) != expected) {
    throw base::InputError("expected '" + expected + "', not " + base::Quote(line) +
                               "; the file needs every pair in order, so merge MGIZA's parts first",
                           line_);
  }
}

void GizaReader::ReadLinks(std::string_view line) {
  auto fail = [&](const std::string& what) {
    throw base::InputError(what + "; GIZA++ writes NULL ({ }) word ({ 1 2 }) ...", line_);
  };
  if (line.empty()) fail("the line is empty");
  std::vector<Link> links;
  uint64_t hash = 0;
  for (size_t position = 0; !line.empty(); ++position) {  // Position 0 is NULL.
    std::string_view word = base::TakeUntil(line, ' ');
    if (position > 0) hash = Extend(hash, word);
    if (base::TakeUntil(line, ' ') != "({") fail("no '({' follows " + base::Quote(word));
    for (std::string_view item; (item = base::TakeUntil(line, ' ')) != "})";) {
      size_t other;
      if (!base::ParseNumber(item, other) || other < 1 || other > plain_length_) {
        fail(base::Quote(item) + " is not a position in the line above");
      }
      if (std::max(position, other) > kMaxSentenceWords) fail("the sentence is too long");
      if (position == 0) continue;
      links.push_back({static_cast<uint16_t>(position - 1), static_cast<uint16_t>(other - 1)});
    }
  }
  braced_hashes_.push_back(hash);
  alignments_.Add(links);
}

size_t GizaReader::Matches(const Sentences& text) const {
  size_t matches = 0;
  for (size_t pair = 0; pair < std::min(text.size(), braced_hashes_.size()); ++pair) {
    uint64_t hash = 0;
    for (WordId word : text[pair]) hash = Extend(hash, text.vocabulary()[word]);
    matches += hash == braced_hashes_[pair];
  }
  return matches;
}

bool GizaReader::SameDirection(const GizaReader& other) const {
  return braced_hashes_ == other.braced_hashes_ && braced_hashes_ != plain_hashes_;
}

Alignments GizaReader::Finish() {
  if (filled_ % 3 != 0) {
    throw base::InputError("the last pair is cut off; get the whole file", line_);
  }
  return std::move(alignments_);
}

}  // namespace tables
