#include "moses_ext/decoder/native/options/factors.hh"

#include <array>
#include <string>

#include "moses_base/native/text.hh"

namespace decoder {
namespace {

using FactoredWord = std::array<std::string_view, kMaxFactors>;

FactoredWord Split(std::string_view word) {
  FactoredWord factors;
  for (std::string_view& factor : factors) factor = base::TakeUntil(word, kFactorSeparator);
  return factors;
}

void AppendJoined(const FactoredWord& word, std::string& out) {
  size_t count = word.size();
  while (count > 1 && word[count - 1].empty()) --count;
  for (size_t factor = 0; factor < count; ++factor) {
    if (factor > 0) out.push_back(kFactorSeparator);
    out.append(word[factor]);
  }
}

}  // namespace

std::string_view WithFactors(std::string_view phrase, const FactorList& factors,
                             std::string_view delimiter, Arena& arena) {
  if (IsSurfaceAlone(factors) && phrase.find(kFactorSeparator) == phrase.npos) return phrase;
  std::string out;
  base::ForEachWord(phrase, [&](std::string_view word) {
    if (!out.empty()) out.push_back(' ');
    size_t start = out.size();
    for (int factor : factors) {
      std::string_view value = FactorOf(word, factor);
      if (!value.empty()) out.append(out.size() > start ? delimiter : "").append(value);
    }
    if (out.size() == start) out.append("UNK");  // A word must not vanish.
  });
  return arena.KeepText(out);
}

std::optional<std::string_view> AddFactors(std::string_view known, std::string_view written,
                                           const FactorList& factors, std::string_view delimiter,
                                           Arena& arena) {
  if (known.empty() && IsSurfaceAlone(factors)) return written;
  if (!known.empty() && Phrase(known).size() != Phrase(written).size()) return std::nullopt;
  std::string out;
  while (!written.empty()) {
    FactoredWord word = Split(base::TakeUntil(known, ' '));
    std::string_view rest = base::TakeUntil(written, ' ');
    for (int factor : factors) {
      std::string_view value = delimiter.empty() ? rest : rest.substr(0, rest.find(delimiter));
      rest.remove_prefix(std::min(rest.size(), value.size() + delimiter.size()));
      if (!word[factor].empty() && word[factor] != value) return std::nullopt;
      word[factor] = value;
    }
    if (!out.empty()) out.push_back(' ');
    AppendJoined(word, out);
  }
  return arena.KeepText(out);
}

}  // namespace decoder
