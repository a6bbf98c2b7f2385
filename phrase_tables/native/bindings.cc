#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/set.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <system_error>

#include "moses_base/native/python.hh"
#include "phrase_tables/native/aligner.hh"
#include "phrase_tables/native/content_check.hh"
#include "phrase_tables/native/entries.hh"
#include "phrase_tables/native/giza.hh"
#include "phrase_tables/native/merge.hh"
#include "phrase_tables/native/operations.hh"
#include "phrase_tables/native/phrase_set.hh"
#include "phrase_tables/native/symmetrize.hh"
#include "phrase_tables/native/table_tools.hh"
#include "phrase_tables/native/trainer.hh"
#include "phrase_tables/native/word_classes.hh"

namespace tables {
namespace {

// Wraps a method whose first argument is a block. It runs without the GIL; text returns as bytes.
template <class Class, class Method, class... Rest>
auto CallOnBlock(Class& self, Method method, const nb::bytes& block, Rest... rest) {
  std::string_view text = base::View(block);
  auto call = [&] { return (self.*method)(text, rest...); };
  if constexpr (std::is_same_v<decltype(call()), std::string>) {
    return base::Bytes(base::WithoutGil(call));
  } else {
    return base::WithoutGil(call);
  }
}

template <class Class, class Result, class... Rest>
auto OnBlock(Result (Class::*method)(std::string_view, Rest...)) {
  return [method](Class& self, nb::bytes block, Rest... rest) {
    return CallOnBlock(self, method, block, rest...);
  };
}

template <class Class, class Result, class... Rest>
auto OnBlock(Result (Class::*method)(std::string_view, Rest...) const) {
  return [method](const Class& self, nb::bytes block, Rest... rest) {
    return CallOnBlock(self, method, block, rest...);
  };
}

void TranslateErrors(const std::exception_ptr& thrown, void*) {
  try {
    std::rethrow_exception(thrown);
  } catch (const NoCounts& error) {
    nb::object made = nb::module_::import_("phrase_tables.table").attr("no_counts")(error.line);
    PyErr_SetObject(made.type().ptr(), made.ptr());
  } catch (const std::system_error& error) {
    errno = error.code().value();
    PyErr_SetFromErrno(PyExc_OSError);
  }
}

using LinkList = std::vector<std::pair<uint16_t, uint16_t>>;

void BindAlignment(nb::module_& m) {
  m.attr("MAX_ALIGNED_WORDS") = kMaxAlignedWords;
  nb::class_<Sentences>(m, "Sentences")
      .def(nb::init<>())
      .def("add", OnBlock(&Sentences::Add))
      .def("drop_empty_after", &Sentences::DropEmptyAfter)
      .def("__len__", &Sentences::size)
      .def("vocabulary_size", [](const Sentences& self) { return self.vocabulary().size(); })
      .def("line",
           [](const Sentences& self, size_t index) {
             if (index >= self.size()) throw nb::index_error();
             std::string line;
             for (WordId word : self[index]) {
               line.append(line.empty() ? "" : " ").append(self.vocabulary()[word]);
             }
             return line;
           })
      .def("lengths", [](const Sentences& self) {
        std::vector<uint32_t> lengths(self.size());
        for (size_t i = 0; i < self.size(); ++i) lengths[i] = self[i].size;
        return base::ToArray(std::move(lengths));
      });
  nb::class_<Alignments>(m, "Alignments")
      .def(nb::init<>())
      .def("add_pharaoh", OnBlock(&Alignments::AddPharaoh))
      .def("transpose", &Alignments::Transpose, base::ReleaseGil())
      .def("check_fit", &Alignments::CheckFit, base::ReleaseGil())
      .def("links_of",
           [](const Alignments& self, size_t pair) {
             if (pair >= self.size()) throw nb::index_error();
             LinkList links;
             for (Link link : self[pair]) links.emplace_back(link.source, link.target);
             return links;
           })
      .def("replace",
           [](Alignments& self, const std::map<size_t, LinkList>& lists) {
             std::map<size_t, std::vector<Link>> changed;
             for (const auto& [pair, links] : lists) {
               std::vector<Link>& own = changed[pair];
               for (auto [source, target] : links) own.push_back({source, target});
             }
             self.Replace(std::move(changed));
           })
      .def("drop_empty_after", &Alignments::DropEmptyAfter)
      .def("link_count", &Alignments::link_count)
      .def("__len__", &Alignments::size);
  nb::class_<GizaReader>(m, "GizaReader")
      .def(nb::init<>())
      .def("add", OnBlock(&GizaReader::Add))
      .def("matches", &GizaReader::Matches)
      .def("same_direction", &GizaReader::SameDirection)
      .def("finish", &GizaReader::Finish);
  m.def("align_one_way", &AlignOneWay, base::ReleaseGil());
  m.def("symmetrize", [](const Alignments& forward, const Alignments& reverse, size_t begin,
                         size_t end) {
    end = std::min({end, forward.size(), reverse.size()});
    return base::Bytes(base::WithoutGil([&] { return Symmetrize(forward, reverse, begin, end); }));
  });
}

void BindTraining(nb::module_& m) {
  nb::enum_<Smoothing>(m, "Smoothing")
      .value("NONE", Smoothing::kNone)
      .value("GOOD_TURING", Smoothing::kGoodTuring)
      .value("KNESER_NEY", Smoothing::kKneserNey);
  nb::class_<ScoreOptions>(m, "ScoreOptions")
      .def(nb::init<>())
      .def_rw("smoothing", &ScoreOptions::smoothing)
      .def_rw("part_ends", &ScoreOptions::part_ends)
      .def_rw("part_domains", &ScoreOptions::part_domains)
      .def_rw("count_bins", &ScoreOptions::count_bins);
  nb::class_<OperationWriter>(m, "OperationWriter")
      .def(nb::init<const Sentences&, const Sentences&, const Alignments&>(),
           nb::keep_alive<1, 2>(), nb::keep_alive<1, 3>(), nb::keep_alive<1, 4>(),
           base::ReleaseGil())
      .def("lines", [](const OperationWriter& self, size_t begin, size_t end) {
        return base::Bytes(base::WithoutGil([&] { return self.Lines(begin, end); }));
      });
  nb::class_<ClassInducer>(m, "ClassInducer")
      .def(nb::init<>())
      .def("add", OnBlock(&ClassInducer::Add))
      .def("word_count", &ClassInducer::word_count)
      .def("induce", [](ClassInducer& self, size_t classes, size_t passes, const WordClasses& start,
                        size_t threads) {
        return base::Bytes(
            base::WithoutGil([&] { return self.Induce(classes, passes, start, threads); }));
      });
  nb::class_<Trainer>(m, "Trainer")
      .def(nb::init<Sentences&, Sentences&, const Alignments&, int, ScoreOptions>(),
           nb::keep_alive<1, 2>(), nb::keep_alive<1, 3>(), nb::keep_alive<1, 4>(),
           base::ReleaseGil())
      .def("extract_and_count", &Trainer::ExtractAndCount, base::ReleaseGil())
      .def("pieces", &Trainer::pieces)
      .def("fixed_bytes", &Trainer::fixed_bytes)
      .def("spilled_bytes", &Trainer::spilled_bytes)
      .def("word_lines",
           [](const Trainer& self, bool f2e, size_t begin, size_t end) {
             return base::Bytes(
                 base::WithoutGil([&] { return self.words().Lines(f2e, begin, end); }));
           })
      .def("score_piece", [](Trainer& self, size_t piece) {
        ScoredLines lines = base::WithoutGil([&] { return self.ScorePiece(piece); });
        return nb::make_tuple(base::Bytes(lines.phrases), base::Bytes(lines.reordering),
                              lines.count);
      });
}

void BindTools(nb::module_& m) {
  nb::class_<TextPhrases>(m, "TextPhrases")
      .def(nb::init<>())
      .def("add", OnBlock(&TextPhrases::Add))
      .def("filter", OnBlock(&TextPhrases::Filter));
  nb::class_<PhraseFinder>(m, "PhraseFinder")
      .def(nb::init<const std::vector<std::string>&>())
      .def("find", OnBlock(&PhraseFinder::Find))
      .def("contexts", [](const PhraseFinder& self, nb::bytes block) {
        return base::ToArray(CallOnBlock(self, &PhraseFinder::Contexts, block));
      });
  nb::class_<PhraseCounter>(m, "PhraseCounter")
      .def(nb::init<const std::vector<std::string>&, size_t, size_t>())
      .def("add", OnBlock(&PhraseCounter::Add))
      .def("top", &PhraseCounter::Top, base::ReleaseGil());
  m.def("frequent_pairs", [](nb::bytes block, size_t first_line, double min_count) {
    std::string_view text = base::View(block);
    return base::Bytes(
        base::WithoutGil([&] { return FrequentPairs(text, first_line, min_count); }));
  });
  nb::class_<WordCounter>(m, "WordCounter")
      .def(nb::init<>())
      .def("add_text", OnBlock(&WordCounter::AddText))
      .def("add_targets", OnBlock(&WordCounter::AddTargets))
      .def("counts", [](const WordCounter& self) {
        nb::dict counts;
        for (WordId id = 0; id < self.words().size(); ++id) {
          const std::string_view word = self.words()[id];
          counts[nb::str(word.data(), word.size())] = self.count(id);
        }
        return counts;
      });
  nb::class_<TableChecker>(m, "TableChecker")
      .def(nb::init<size_t>())
      .def("check", [](TableChecker& self, nb::bytes block, size_t first_line) {
        CheckedBlock checked = CallOnBlock(self, &TableChecker::Check, block, first_line);
        nb::list faults;
        for (const auto& [line, message] : checked.faults) {
          faults.append(nb::make_tuple(line, base::Bytes(message)));
        }
        return nb::make_tuple(checked.entries, faults);
      });
  nb::class_<TablePruner>(m, "TablePruner")
      .def(nb::init<size_t, size_t, double, double>())
      .def("add", OnBlock(&TablePruner::Add))
      .def("finish", [](TablePruner& self) { return base::Bytes(self.Finish()); });
  nb::class_<OrderWatch>(m, "OrderWatch")
      .def(nb::init<bool>())
      .def("add", OnBlock(&OrderWatch::Add))
      .def_ro("indicators", &OrderWatch::indicators)
      .def_prop_ro("has_orientations", &OrderWatch::HasOrientations)
      .def_ro("sorted", &OrderWatch::sorted)
      .def_ro("score_count", &OrderWatch::score_count);
  m.def("sort_table", [](nb::bytes table) {
    std::string_view text = base::View(table);
    return base::Bytes(base::WithoutGil([&] { return SortTable(text); }));
  });
  nb::class_<TableMerger>(m, "TableMerger")
      .def("__init__",
           [](TableMerger* self, std::vector<double> weights, bool fill_up, bool provenance,
              bool skip_missing, std::set<size_t> indicators) {
             new (self) TableMerger(
                 {std::move(weights), fill_up, provenance, skip_missing, std::move(indicators)});
           })
      .def("hungry", &TableMerger::Hungry)
      .def("repeats", &TableMerger::repeats)
      .def("feed", [](TableMerger& self, size_t table, nb::bytes block) {
        std::string_view text = base::View(block);
        return base::Bytes(base::WithoutGil([&] { return self.Feed(table, text); }));
      });
}

void BindEntries(nb::module_& m) {
  using Words = ContentCheck::Words;
  nb::class_<ContentCheck>(m, "ContentCheck")
      .def(nb::init<const Words&, const Words&, const std::map<std::string, Words>&>())
      .def("keep", OnBlock(&ContentCheck::Keep));
  m.def("parse_entries", [](const nb::bytes& block, size_t first_line, size_t score_count,
                            bool with_scores) {
    const std::string_view text = base::View(block);
    Columns found =
        base::WithoutGil([&] { return ParseEntries(text, first_line, score_count, with_scores); });
    return nb::make_tuple(
        base::ToArray(std::move(found.source)), base::ToArray(std::move(found.target)),
        base::ToArray(std::move(found.source_length)),
        base::ToArray(std::move(found.target_length)), base::ToArray(std::move(found.scores)),
        base::ToArray(std::move(found.counts)));
  });
  m.def("select_entries",
        [](const nb::bytes& block, base::Array<const int64_t> rows, bool keep_numbers) {
          const std::string_view text = base::View(block);
          return base::Bytes(base::WithoutGil(
              [&] { return SelectEntries(text, rows.data(), rows.size(), keep_numbers); }));
        });
  m.def("rewrite_entries", [](const nb::bytes& block, base::Array<const int64_t> rows,
                              base::Matrix<const float> scores, bool invert) {
    if (scores.shape(0) != rows.size()) throw nb::value_error("each row needs its scores");
    const std::string_view text = base::View(block);
    return base::Bytes(base::WithoutGil([&] {
      return RewriteEntries(text, rows.data(), rows.size(), scores.data(), scores.shape(1), invert);
    }));
  });
  m.def("find_keys", [](base::Array<const uint64_t> keys, base::Array<const uint64_t> wanted) {
    return base::ToArray(base::WithoutGil(
        [&] { return FindKeys(keys.data(), keys.size(), wanted.data(), wanted.size()); }));
  });
  m.def("phrase_hashes", [](const nb::bytes& block, size_t max_length) {
    const std::string_view text = base::View(block);
    return base::ToArray(base::WithoutGil([&] { return PhraseHashes(text, max_length); }));
  });
}

}  // namespace
}  // namespace tables

NB_MODULE(_native, m) {
  base::InitModule();
  nb::register_exception_translator(tables::TranslateErrors);
  tables::BindAlignment(m);
  tables::BindTraining(m);
  tables::BindTools(m);
  tables::BindEntries(m);
}
