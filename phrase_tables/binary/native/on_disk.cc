// On-disk tables, as CreateOnDiskPt writes them: a trie of source words whose nodes point to lists
// of translations. Children stand before their parents in the file.
#include "moses_base/native/text.hh"
#include "phrase_tables/binary/native/table.hh"

namespace binary {
namespace {

constexpr uint64_t kVersion = 7;
constexpr size_t kWordBytes = 9;  // A word's number, and whether it is a non-terminal.
constexpr size_t kChildBytes = kWordBytes + sizeof(uint64_t);
constexpr std::string_view kCountsProperty = "{{Counts ";

uint64_t ReadWord(Cursor& cursor) {
  uint64_t word = cursor.Read<uint64_t>();
  if (cursor.Read<uint8_t>() != 0) {
    throw base::InputError(
        "the binarised table has non-terminals, so it is damaged or belongs to "
        "a syntax model; run that with the moses backend");
  }
  return word;
}

struct Node {
  struct Child {
    uint64_t word, offset;
  };

  Node(std::string_view file, uint64_t own_offset) : offset(own_offset) {
    Cursor cursor(file, offset);
    size = cursor.Read<uint64_t>();
    translations = cursor.Read<uint64_t>();
    cursor.Read<float>();  // A count, which Moses never fills in a useful way.
    children = cursor.Take(size, kChildBytes);
  }

  Child operator[](size_t index) const {
    Cursor cursor(children, index * kChildBytes);
    Child child{ReadWord(cursor), cursor.Read<uint64_t>()};
    Require(child.offset < offset);
    return child;
  }

  uint64_t offset, size, translations;
  std::string_view children;  // They are sorted by word.
};

uint64_t RootOffset(const MappedFile& settings) {
  if (uint64_t version = ReadSetting(settings, "Version"); version != kVersion) {
    throw base::InputError("the on-disk table has version " + std::to_string(version) +
                           ", and Moses and we read version 7; make it again");
  }
  return ReadSetting(settings, "RootNodeOffset");
}

class OnDisk : public Table {
 public:
  OnDisk(const std::string& folder, size_t limit)
      : settings_(folder + "/Misc.dat"),
        trie_(folder + "/Source.dat"),
        lists_(folder + "/TargetColl.dat"),
        phrases_(folder + "/TargetInd.dat"),
        root_(trie_.bytes(), RootOffset(settings_)),
        words_(folder + "/Vocab.dat", NumberedTexts::kTextFirst, ' ', 1),
        scores_(ReadSetting(settings_, "NumScores")),
        limit_(limit == 0 ? UINT64_MAX : limit) {
    Require(scores_ <= kMostScores);
    CheckEndsOfFiles();
  }

  void Find(const std::vector<std::string_view>& keys, std::string& lines) const override {
    for (std::string_view source : keys) {
      Node node = root_;
      bool is_found = true;
      base::ForEachWord(source, [&](std::string_view word) {
        is_found = is_found && Descend(node, words_.Find(word));
      });
      Steps steps(lists_.bytes().size());
      if (is_found) AppendLines(source, node, limit_, steps, lines);
    }
  }

  void ListWords(std::string& lines) const override { words_.List(lines); }

  size_t parts() const override { return root_.size; }

  void List(size_t part, std::string& lines) const override {
    Steps steps(trie_.bytes().size() + lists_.bytes().size());
    ListBelow(root_[part], "", 0, steps, lines);
  }

 private:
  bool Descend(Node& node, uint64_t word) const {
    size_t index = PartitionPoint(node.size, [&](size_t i) { return node[i].word < word; });
    if (index == node.size || node[index].word != word) return false;
    node = Node(trie_.bytes(), node[index].offset);
    return true;
  }

  void ListBelow(Node::Child child, std::string source, size_t depth, Steps& steps,
                 std::string& lines) const {
    steps.Take();
    Require(depth < kLongestPhrase);
    AppendWord(source, words_[child.word]);
    Node node(trie_.bytes(), child.offset);
    AppendLines(source, node, limit_, steps, lines);
    for (size_t i = 0; i < node.size; ++i) ListBelow(node[i], source, depth + 1, steps, lines);
  }

  // The last entries of all files belong to the nodes that were written last.
  void CheckEndsOfFiles() const {
    Steps steps(lists_.bytes().size());
    std::string unused;
    for (Node node = root_;; unused.clear()) {
      AppendLines("", node, UINT64_MAX, steps, unused);
      if (node.size == 0) return;
      uint64_t last = 0;
      for (size_t i = 0; i < node.size; ++i) last = std::max(last, node[i].offset);
      node = Node(trie_.bytes(), last);
    }
  }

  void AppendLines(std::string_view source, const Node& node, uint64_t limit, Steps& steps,
                   std::string& lines) const {
    if (node.translations == 0) return;
    Cursor cursor(lists_.bytes(), node.translations);
    for (uint64_t left = std::min(limit, cursor.Read<uint64_t>()); left > 0; --left) {
      steps.Take();
      lines.append(source).append(" ||| ").append(Target(cursor.Read<uint64_t>())).append(" |||");
      uint64_t link_count = cursor.Read<uint64_t>();
      Numbers<uint64_t> positions{cursor.Take(link_count, 2 * sizeof(uint64_t))};
      for (size_t i = 0; i < scores_; ++i) AppendScore(lines, cursor.Read<float>(), false);
      lines.append(" |||");
      for (size_t i = 0; i < link_count; ++i) {
        AppendLink(lines, positions[2 * i], positions[2 * i + 1]);
      }
      std::string_view sparse = cursor.ReadVector<uint64_t, char>().bytes;
      std::string_view properties = cursor.ReadVector<uint64_t, char>().bytes;
      if (!sparse.empty() || !properties.empty()) {
        for (std::string_view field : {Counts(properties), sparse, properties}) {
          AppendWord(lines.append(" |||"), field);
        }
      }
      lines.push_back('\n');
    }
  }

  // The counts are lost unless training has repeated them as a property.
  static std::string_view Counts(std::string_view properties) {
    size_t start = properties.find(kCountsProperty);
    if (start == std::string_view::npos) return {};
    properties.remove_prefix(start + kCountsProperty.size());
    return base::TakeUntil(properties, '}');
  }

  std::string Target(uint64_t offset) const {
    Cursor cursor(phrases_.bytes(), offset);
    uint64_t size = cursor.Read<uint64_t>();
    Require(size <= kLongestPhrase);
    std::string target;
    for (; size > 0; --size) AppendWord(target, words_[ReadWord(cursor)]);
    cursor.Take(cursor.Read<uint64_t>(), kWordBytes);  // The source phrase follows.
    return target;
  }

  MappedFile settings_, trie_, lists_, phrases_;
  Node root_;
  NumberedTexts words_;
  uint64_t scores_, limit_;
};

}  // namespace

TablePointer OpenOnDisk(const std::string& folder, size_t limit) {
  return std::make_unique<OnDisk>(folder, limit);
}

}  // namespace binary
