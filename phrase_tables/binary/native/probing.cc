// Probing tables (Bogoychev and Hoang 2016): a hash table from the hash of a source phrase to the
// place of its translations.
#include "moses_base/native/text.hh"
#include "phrase_tables/binary/native/hashes.hh"
#include "phrase_tables/binary/native/table.hh"

namespace binary {
namespace {

constexpr uint64_t kVersion = 15;
constexpr uint64_t kEmptyKey = 0;
constexpr uint64_t kNoTranslations = ~uint64_t{0};  // The phrase only begins longer ones.
constexpr float kBucketsPerPhrase = 1.2;
constexpr size_t kUnusedHeaderBytes = 6;

uint64_t KeyOf(std::string_view source) {
  uint64_t key = 0;
  size_t position = 0;
  base::ForEachWord(source, [&](std::string_view word) {
    while (!word.empty()) key += Murmur64(base::TakeUntil(word, '|')) << position % 64;
    ++position;
  });
  return key;
}

struct Config {
  explicit Config(const std::string& folder) {
    MappedFile file(folder + "/config");
    if (uint64_t version = ReadSetting(file, "API_VERSION"); version != kVersion) {
      throw base::InputError("the probing table has version " + std::to_string(version) +
                             ", and Moses and we read version 15; make it again");
    }
    phrases = ReadSetting(file, "uniq_entries");
    scores = ReadSetting(file, "num_scores");
    reordering_scores = ReadSetting(file, "num_lex_scores");
    has_logs = ReadSetting(file, "log_prob") != 0;
    Require(scores <= kMostScores && reordering_scores <= kMostScores && phrases <= INT32_MAX);
  }

  uint64_t phrases, scores, reordering_scores;
  bool has_logs;
};

class Probing : public Table {
 public:
  Probing(const std::string& folder, size_t factors, bool reordering)
      : config_(folder),
        factors_(factors),
        reordering_(reordering),
        hash_file_(folder + "/probing_hash.dat"),
        targets_(folder + "/TargetColl.dat"),
        words_(folder + "/TargetVocab.dat", NumberedTexts::kTextFirst, '\t', 1),
        links_(folder + "/Alignments.dat", NumberedTexts::kNumberFirst, '\t', 0),
        buckets_{hash_file_.bytes()} {
    if (reordering && config_.reordering_scores == 0) {
      throw base::InputError("the probing table holds no reordering scores; name a table for them");
    }
    uint64_t scaled = kBucketsPerPhrase * static_cast<float>(config_.phrases);
    Require(buckets_.bytes.size() == 2 * sizeof(uint64_t) * std::max(config_.phrases + 1, scaled));
    CheckLastTranslations();
  }

  void Find(const std::vector<std::string_view>& keys, std::string& lines) const override {
    for (std::string_view source : keys) {
      uint64_t offset = OffsetOf(KeyOf(source));
      if (offset != kNoTranslations) AppendLines(source, offset, lines);
    }
  }

  void ListWords(std::string& lines) const override { words_.List(lines); }

 private:
  // A bucket has a key and an offset.
  size_t bucket_count() const { return buckets_.size() / 2; }

  uint64_t OffsetOf(uint64_t key) const {
    Steps steps(bucket_count());
    for (size_t bucket = key % bucket_count();; bucket = (bucket + 1) % bucket_count()) {
      steps.Take();
      if (buckets_[2 * bucket] == kEmptyKey) return kNoTranslations;
      if (buckets_[2 * bucket] == key) return buckets_[2 * bucket + 1];
    }
  }

  // A file that is cut off is found out now, rather than when some input needs its end.
  void CheckLastTranslations() const {
    uint64_t last = 0;
    for (size_t bucket = 0; bucket < bucket_count(); ++bucket) {
      uint64_t offset = buckets_[2 * bucket + 1];
      if (offset != kNoTranslations) last = std::max(last, offset);
    }
    std::string unused;
    AppendLines("", last, unused);
  }

  void AppendLines(std::string_view source, uint64_t offset, std::string& lines) const {
    Cursor cursor(targets_.bytes(), offset);
    for (uint64_t left = cursor.Read<uint64_t>(); left > 0; --left) {
      std::string_view links = links_[cursor.Read<uint32_t>()];
      cursor.Read<uint32_t>();  // The links of non-terminals.
      size_t symbols = cursor.Read<uint16_t>();
      cursor.Take(kUnusedHeaderBytes);
      Numbers<float> own = cursor.TakeNumbers<float>(config_.scores);
      Numbers<float> reordering = cursor.TakeNumbers<float>(config_.reordering_scores);
      lines.append(source).append(" |||");
      AppendTarget(cursor.TakeNumbers<uint32_t>(symbols), lines);
      Numbers<float> scores = reordering_ ? reordering : own;
      for (size_t i = 0; i < scores.size(); ++i) AppendScore(lines, scores[i], config_.has_logs);
      if (!reordering_) AppendLinks(links, lines);
      lines.push_back('\n');
    }
  }

  void AppendTarget(Numbers<uint32_t> symbols, std::string& lines) const {
    if (symbols.size() % factors_ != 0) {
      throw base::InputError("the probing table's words have fewer factors than its output-factor");
    }
    for (size_t i = 0; i < symbols.size(); ++i) {
      lines.append(i % factors_ == 0 ? " " : "|").append(words_[symbols[i]]);
    }
    lines.append(" |||");
  }

  // The positions of source and target words take turns.
  static void AppendLinks(std::string_view positions, std::string& lines) {
    lines.append(" |||");
    size_t count = 0;
    base::ForEachWord(positions, [&](std::string_view position) {
      lines.append(count++ % 2 == 0 ? " " : "-").append(position);
    });
    Require(count % 2 == 0);
  }

  Config config_;
  size_t factors_;
  bool reordering_;
  MappedFile hash_file_, targets_;
  NumberedTexts words_, links_;
  Numbers<uint64_t> buckets_;
};

}  // namespace

TablePointer OpenProbing(const std::string& folder, size_t factors, bool reordering) {
  return std::make_unique<Probing>(folder, std::max<size_t>(factors, 1), reordering);
}

}  // namespace binary
