// The oldest binary tables, .binphr and .binlexr (Zens and Ney 2007): one prefix tree for each
// first source word, whose nodes point into a file of data. Children stand after their parents.
#include <optional>

#include "moses_base/native/text.hh"
#include "phrase_tables/binary/native/table.hh"

namespace binary {
namespace {

constexpr uint64_t kNoOffset = ~uint64_t{0};
constexpr uint64_t kNoChild = 0;
constexpr uint32_t kTargetFollows = UINT32_MAX - 1;  // It parts the phrases of a reordering key.
constexpr float kSparseScoresFollow = 100;

struct Node {
  Node(std::string_view file, uint64_t own_offset) : offset(own_offset) {
    Cursor cursor(file, offset);
    words = cursor.ReadVector<uint32_t, uint32_t>();
    data = cursor.ReadVector<uint32_t, uint64_t>();
    children = cursor.TakeNumbers<uint64_t>(words.size());
  }

  std::optional<size_t> Find(uint64_t word) const {
    size_t index = PartitionPoint(words.size(), [&](size_t i) { return words[i] < word; });
    return index < words.size() && words[index] == word ? std::optional(index) : std::nullopt;
  }

  uint64_t offset;
  Numbers<uint32_t> words;
  Numbers<uint64_t> data, children;
};

class PrefixTrees : public Table {
 public:
  void Find(const std::vector<std::string_view>& keys, std::string& lines) const override {
    for (std::string_view source : keys) FindSource(source, lines);
  }

  void ListWords(std::string& lines) const override { target_words_.List(lines); }

  size_t parts() const override { return roots_.size(); }

  void List(size_t part, std::string& lines) const override {
    if (roots_[part] == kNoOffset) return;
    Walk walk{lines, Steps(trees_.bytes().size() + data_.bytes().size())};
    ListNode(Node(trees_.bytes(), roots_[part]), "", source_words_, 0, walk);
  }

 protected:
  struct Walk {
    std::string& lines;
    Steps steps;
  };

  // `ending` follows the names of the two large files. The vocabularies have their own names.
  PrefixTrees(const std::string& stem, const std::string& ending, const std::string& source_words,
              const std::string& target_words)
      : index_(stem + ".idx"),
        trees_(stem + ".srctree" + ending),
        data_(stem + ".tgtdata" + ending),
        source_words_(stem + source_words, NumberedTexts::kNumberFirst, ' ', 0),
        target_words_(stem + target_words, NumberedTexts::kNumberFirst, ' ', 0),
        roots_(Cursor(index_.bytes()).ReadVector<uint32_t, uint64_t>()) {}

  // Appends the lines of the data at the cursor. `key` is all that the tree says of them.
  virtual void AppendData(std::string_view key, Cursor cursor, Walk& walk) const = 0;

  // A file that is cut off is found out now, rather than when some input needs its end.
  void CheckLastTree() const {
    std::optional<size_t> last;
    for (size_t part = 0; part < parts(); ++part) {
      if (roots_[part] != kNoOffset && (!last || roots_[part] > roots_[*last])) last = part;
    }
    std::string unused;
    if (last) List(*last, unused);
  }

  const NumberedTexts& target_words() const { return target_words_; }

 private:
  std::optional<Node> Child(const Node& node, size_t index) const {
    if (node.children[index] == kNoChild) return std::nullopt;
    Require(node.children[index] > node.offset);
    return Node(trees_.bytes(), node.children[index]);
  }

  void FindSource(std::string_view source, std::string& lines) const {
    std::vector<std::string_view> words = base::SplitWords(source);
    uint64_t first = words.empty() ? NumberedTexts::kAbsent : source_words_.Find(words[0]);
    if (first >= roots_.size() || roots_[first] == kNoOffset) return;
    std::optional<Node> node = Node(trees_.bytes(), roots_[first]);
    uint64_t data = kNoOffset;
    for (std::string_view word : words) {
      std::optional<size_t> index = node ? node->Find(source_words_.Find(word)) : std::nullopt;
      if (!index) return;
      data = node->data[*index];
      node = Child(*node, *index);
    }
    Walk walk{lines, Steps(trees_.bytes().size() + data_.bytes().size())};
    if (data != kNoOffset) AppendData(source, Cursor(data_.bytes(), data), walk);
    if (std::optional<size_t> index = node ? node->Find(kTargetFollows) : std::nullopt) {
      ListEdge(*node, *index, std::string(source), source_words_, 0, walk);
    }
  }

  void ListNode(const Node& node, const std::string& key, const NumberedTexts& words, size_t depth,
                Walk& walk) const {
    Require(depth < kLongestPhrase);
    for (size_t i = 0; i < node.words.size(); ++i) ListEdge(node, i, key, words, depth, walk);
  }

  void ListEdge(const Node& node, size_t index, std::string key, const NumberedTexts& words,
                size_t depth, Walk& walk) const {
    walk.steps.Take();
    bool starts_target = node.words[index] == kTargetFollows;
    AppendWord(key, starts_target ? "|||" : words[node.words[index]]);
    if (node.data[index] != kNoOffset) {
      AppendData(key, Cursor(data_.bytes(), node.data[index]), walk);
    }
    if (std::optional<Node> child = Child(node, index)) {
      ListNode(*child, key, starts_target ? target_words_ : words, depth + 1, walk);
    }
  }

  MappedFile index_, trees_, data_;
  NumberedTexts source_words_, target_words_;
  Numbers<uint64_t> roots_;  // By the first source word.
};

class TreePhrases final : public PrefixTrees {
 public:
  TreePhrases(const std::string& stem, bool has_links)
      : PrefixTrees(stem, has_links ? ".wa" : "", ".srcvoc", ".tgtvoc"), has_links_(has_links) {
    CheckLastTree();
  }

 private:
  void AppendData(std::string_view source, Cursor cursor, Walk& walk) const override {
    std::string& lines = walk.lines;
    for (uint32_t left = cursor.Read<uint32_t>(); left > 0; --left) {
      walk.steps.Take();
      Numbers<uint32_t> words = cursor.ReadVector<uint32_t, uint32_t>();
      Numbers<float> scores = cursor.ReadVector<uint32_t, float>();
      Require(words.size() <= kLongestPhrase && scores.size() <= kMostScores);
      bool has_sparse = scores[scores.size() - 1] == kSparseScoresFollow;
      lines.append(source).append(" |||");
      for (size_t i = 0; i < words.size(); ++i) AppendWord(lines, target_words()[words[i]]);
      lines.append(" |||");
      size_t dense = has_sparse ? scores.size() - 1 : scores.size();
      for (size_t i = 0; i < dense; ++i) AppendScore(lines, scores[i], false);
      std::string sparse = has_sparse ? ReadSparseScores(cursor) : "";
      lines.append(" |||");
      if (has_links_) {
        base::ForEachWord(cursor.ReadVector<uint32_t, char>().bytes,
                          [&](std::string_view link) { AppendWord(lines, link); });
      }
      lines.append(has_sparse ? " ||| ||| " : "").append(sparse).push_back('\n');
    }
  }

  std::string ReadSparseScores(Cursor& cursor) const {
    Numbers<uint32_t> names = cursor.ReadVector<uint32_t, uint32_t>();
    Numbers<float> values = cursor.ReadVector<uint32_t, float>();
    std::string field;
    for (size_t i = 0; i < names.size(); ++i) {
      AppendWord(field, target_words()[names[i]]);
      AppendScore(field, values[i], false);
    }
    return field;
  }

  bool has_links_;
};

class TreeReordering final : public PrefixTrees {
 public:
  TreeReordering(const std::string& stem, bool has_targets)
      : PrefixTrees(stem, "", ".voc0", has_targets ? ".voc1" : ".voc0") {
    CheckLastTree();
  }

 private:
  void AppendData(std::string_view key, Cursor cursor, Walk& walk) const override {
    Require(cursor.Read<uint32_t>() > 0);
    if (cursor.Read<uint32_t>() != 0) {
      throw base::InputError(
          "the binarised reordering table has contexts, or is damaged; run it "
          "with the moses backend");
    }
    Require(cursor.Read<uint32_t>() == 1);  // The number of lists of scores.
    Numbers<float> logs = cursor.ReadVector<uint32_t, float>();
    Require(logs.size() <= kMostScores);
    walk.lines.append(key).append(" |||");
    for (size_t i = 0; i < logs.size(); ++i) AppendScore(walk.lines, logs[i], true);
    walk.lines.push_back('\n');
  }
};

}  // namespace

TablePointer OpenTreePhrases(const std::string& stem, bool has_links) {
  return std::make_unique<TreePhrases>(stem, has_links);
}

TablePointer OpenTreeReordering(const std::string& stem, bool has_targets) {
  return std::make_unique<TreeReordering>(stem, has_targets);
}

}  // namespace binary
