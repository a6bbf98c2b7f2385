#include <nanobind/stl/array.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "moses_base/native/python.hh"
#include "phrase_tables/reordering/native/examples.hh"
#include "phrase_tables/reordering/native/maxent.hh"
#include "phrase_tables/reordering/native/merges.hh"
#include "phrase_tables/reordering/native/neural.hh"

namespace reordering {
namespace {

using namespace nb::literals;
using Floats = nb::ndarray<nb::numpy, const float, nb::c_contig>;
// One language of some examples: the words of all phrases, and each one's length.
using Side = std::pair<base::Array<const uint64_t>, base::Array<const int64_t>>;

void Require(bool condition) {
  if (!condition) throw nb::value_error("the arrays do not fit each other");
}

// The word ids and the phrases' lengths for each language, and whether each example is inverted.
nb::tuple ToPython(const std::vector<Example>& examples, const tables::Sentences* sides[2]) {
  nb::list languages;
  for (int side : {0, 1}) {
    std::vector<int64_t> words, lengths;
    for (const Example& example : examples) {
      const tables::WordId* sentence = (*sides[side])[example.sentence].data;
      for (auto [begin, end] : example.ranges[side]) {
        words.insert(words.end(), sentence + begin, sentence + end);
        lengths.push_back(end - begin);
      }
    }
    languages.append(
        nb::make_tuple(base::ToArray(std::move(words)), base::ToArray(std::move(lengths))));
  }
  std::vector<uint8_t> inverted;
  for (const Example& example : examples) inverted.push_back(example.inverted());
  return nb::make_tuple(languages[0], languages[1], base::ToArray(std::move(inverted)));
}

// Calls visit(first, second) with what read(source, target) gives for each example's blocks.
template <class Read, class Visit>
void ForEachExample(const Side& source, const Side& target, Read&& read, Visit&& visit) {
  Require(source.second.size() == target.second.size() && source.second.size() % 2 == 0);
  nb::gil_scoped_release release;
  size_t used[2] = {};
  auto take = [](const Side& side, size_t number, size_t& at) {
    size_t length = side.second(number);
    Require(length <= side.first.size() - at);
    return Phrase{side.first.data() + std::exchange(at, at + length), length};
  };
  auto block = [&](size_t number) {
    Require(source.second(number) > 0);
    return read(take(source, number, used[0]), take(target, number, used[1]));
  };
  for (size_t number = 0; number < source.second.size(); number += 2) {
    BlockView first = block(number);
    visit(first, block(number + 1));
  }
}

Language MakeLanguage(const std::vector<std::string>& words, uint32_t unknown, Floats vectors,
                      std::array<Floats, 4> weights, Floats output, bool tanh) {
  size_t d = weights[1].size();
  auto copy = [](const Floats& array, size_t size) {
    Require(array.size() == size);
    return std::vector<float>(array.data(), array.data() + size);
  };
  Require(unknown < words.size() && d > 0 && d <= 2000);
  Language language{d,
                    tanh,
                    {},
                    unknown,
                    copy(vectors, words.size() * d),
                    copy(weights[0], 2 * d * d),
                    copy(weights[1], d),
                    copy(weights[2], 2 * d * d),
                    copy(weights[3], 2 * d),
                    copy(output, 2 * d)};
  for (uint32_t row = 0; row < words.size(); ++row) {
    language.rows.Insert(base::HashBytes(words[row]), row);
  }
  return language;
}

void BindExamples(nb::module_& m) {
  m.def("extract", [](const tables::Sentences& source, const tables::Sentences& target,
                      const tables::Alignments& links, int max_span,
                      std::array<size_t, kParts> caps, uint64_t seed) {
    auto parts =
        base::WithoutGil([&] { return Extract(source, target, links, max_span, caps, seed); });
    const tables::Sentences* sides[] = {&source, &target};
    nb::list result;
    for (const std::vector<Example>& part : parts) result.append(ToPython(part, sides));
    return result;
  });
  m.def("vocabulary", [](const tables::Sentences& sentences) {
    std::vector<std::string> words;
    for (base::WordId id = 0; id < sentences.vocabulary().size(); ++id) {
      words.emplace_back(sentences.vocabulary()[id]);
    }
    return words;
  });
  m.def("hashes", [](const std::vector<std::string>& words) {
    std::vector<uint64_t> hashes;
    for (const std::string& word : words) hashes.push_back(base::HashBytes(word));
    return base::ToArray(std::move(hashes));
  });
  m.attr("WORD_FEATURES") = kWordFeatures;
  m.def("boundary_features", [](Side source, Side target) {
    std::vector<uint64_t> keys;
    ForEachExample(source, target, Ends, [&](const BlockView& first, const BlockView& second) {
      for (uint64_t key : AllFeatures(first, second)) keys.push_back(key);
    });
    return base::ToArray(std::move(keys));
  });
}

auto LogOdds(const Classifier& classifier, Side source, Side target) {
  std::vector<float> odds;
  std::unique_ptr<BlockReader> reader = classifier.NewReader();
  ForEachExample(
      source, target, [&](Phrase one, Phrase other) { return reader->Read(one, other); },
      [&](const BlockView& first, const BlockView& second) {
        odds.push_back(classifier.LogOdds(first, second));
      });
  return base::ToArray(std::move(odds));
}

using Segmented = std::pair<std::string, std::vector<std::array<int, 3>>>;

auto MergeTrees(const Classifier* classifier, const std::string& sentence,
                const std::vector<Segmented>& translations, int span_limit) {
  std::unique_ptr<BlockReader> reader = classifier ? classifier->NewReader() : nullptr;
  std::vector<uint64_t> source, target;
  AppendHashes(sentence, source);
  std::vector<std::vector<std::tuple<int, int, bool, Features>>> trees;
  for (const auto& [text, given] : translations) {
    target.clear();
    AppendHashes(text, target);
    std::vector<Segment> segments;
    size_t written = 0;
    for (auto [begin, end, words] : given) {
      Require(0 <= begin && begin < end && end <= static_cast<int>(source.size()) && words >= 0);
      segments.push_back({begin, end, words});
      written += words;
    }
    Require(written == target.size());
    trees.emplace_back();
    for (const Merge& merge : MergeTree(classifier, reader.get(), {source.data(), source.size()},
                                        {target.data(), target.size()}, segments, span_limit)) {
      trees.back().emplace_back(merge.left, merge.right, merge.inverted, merge.features);
    }
  }
  return trees;
}

void BindClassifiers(nb::module_& m) {
  nb::class_<Classifier>(m, "Classifier").def("log_odds", &LogOdds);
  nb::class_<MaxEnt, Classifier>(m, "MaxEnt")
      .def("__init__",
           [](MaxEnt* self, base::Array<const uint64_t> keys, Floats weights, float bias) {
             Require(keys.size() == weights.size());
             new (self) MaxEnt(keys.data(), weights.data(), keys.size(), bias);
           });
  nb::class_<Language>(m, "Language").def(nb::new_(&MakeLanguage));
  nb::class_<Neural, Classifier>(m, "Neural").def(nb::init<Language, Language, float>());
  m.def("merge_trees", &MergeTrees, "classifier"_a.none(), "sentence"_a, "translations"_a,
        "span_limit"_a, base::ReleaseGil());
}

}  // namespace
}  // namespace reordering

NB_MODULE(_native, m) {
  base::InitModule();
  reordering::BindExamples(m);
  reordering::BindClassifiers(m);
}
