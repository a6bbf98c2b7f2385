#include "moses_ext/decoder/native/options/sentence.hh"

#include <algorithm>
#include <cmath>

#include "moses_base/native/text.hh"

namespace decoder {

Sentence::Sentence(const Input& input, const Model& model, const Settings& settings,
                   const OptionSource& source) {
  std::vector<std::string_view> words = base::SplitWords(input.text);
  spans_.resize(words.size());
  std::vector<bool> closed(words.size());  // To the tables, by exclusive markup.
  size_t longest = 1;
  for (const auto& [begin, end, target, probability] : input.forced) {
    if (settings.exclusive_markup) std::fill(closed.begin() + begin, closed.begin() + end, true);
    longest = std::max<size_t>(longest, end - begin);
  }
  for (const TableFeature& table : model.tables) {
    longest =
        std::max(longest, std::min(table.image->max_source_length(), settings.max_phrase_length));
  }

  for (int begin = 0; begin < size(); ++begin) {
    bool open = true;
    for (int end = begin + 1; end <= std::min<int>(size(), begin + longest); ++end) {
      size_t length = end - begin;
      open &= !closed[end - 1] && length <= settings.max_phrase_length;
      std::string_view phrase(words[begin].data(),
                              words[end - 1].data() + words[end - 1].size() - words[begin].data());
      std::vector<const Option*> options;
      for (const auto& [from, to, target, probability] : input.forced) {
        if (from != begin || to != end) continue;
        options.push_back(&owned_.emplace_back(source.Forced(phrase, target, probability)));
      }
      auto consult = [&](size_t table) {
        if (OptionList list = source.FromTable(table, phrase)) {
          for (const Option& option : *list) options.push_back(&option);
          borrowed_.push_back(std::move(list));
        }
      };
      // Moses consults a back-off table for untranslated phrases longer than its back-off size,
      // and then for words that are still unknown.
      for (size_t table = 0; open && table < model.tables.size(); ++table) {
        size_t backoff = table > 0 ? model.tables[table].backoff : 0;
        if (!backoff || (length > backoff && options.empty())) consult(table);
      }
      for (size_t table = 1; open && length == 1 && table < model.tables.size(); ++table) {
        if (model.tables[table].backoff && options.empty()) consult(table);
      }
      if (length == 1 && options.empty()) {
        options.push_back(&owned_.emplace_back(source.Unknown(phrase, settings.drop_unknown)));
      }
      if (!options.empty()) AddSpan({begin, end}, std::move(options), settings.max_options);
    }
  }
  FillFutureCosts();
}

void Sentence::AddSpan(Range range, std::vector<const Option*> options, size_t limit) {
  std::stable_sort(options.begin(), options.end(),
                   [](const Option* a, const Option* b) { return a->estimate > b->estimate; });
  if (limit && options.size() > limit) options.resize(limit);
  float bound = -INFINITY;
  for (const Option* option : options) {
    const float *plain = option->reordering[kBackward], *hier = option->reordering[kHierBackward];
    bound = std::max(bound, option->bound + *std::max_element(plain, plain + 4) +
                                *std::max_element(hier, hier + 4));
  }
  spans_[range.begin].push_back({range, span_count_++, std::move(options), bound});
}

void Sentence::FillFutureCosts() {
  size_t width = size() + 1;
  future_.assign(width * width, -INFINITY);
  for (int begin = size(); begin >= 0; --begin) {
    float* row = &future_[begin * width];
    row[begin] = 0;
    if (begin == size()) continue;
    for (const Span& span : spans_[begin]) {
      for (int end = span.range.end; end <= size(); ++end) {
        row[end] = std::max(row[end], span.options[0]->estimate + FutureCost(span.range.end, end));
      }
    }
  }
}

}  // namespace decoder
