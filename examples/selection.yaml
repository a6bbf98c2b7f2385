# Does the default selection translate as well as Moore-Lewis with half the words, and what does a
# lexicon add? docs/selection.md has the figures. Point at the data with --set data_dir=PATH.
data_dir: ../../shared/data/ted
ter: false

corpora:
  train: {prefix: train, tokenized: true}
  in_domain: {path: in-domain.de.gz, tokenized: true}
  little: {path: in-domain.de.gz, tokenized: true, take: {lines: 700}}
  dev: {path: dev.de.gz, tokenized: true}
  pool: {path: pool.de.gz, tokenized: true}
  tune: {prefix: tune, tokenized: true}
  test: {prefix: test, tokenized: true}

decoder:
  flags: -search-algorithm 1 -cube-pruning-pop-limit 200

tuning:
  optimizer: mira  # Its seeds differ less than MERT's, whose noise would hide small effects.
  rounds: 6
  seeds: [1, 2, 3]

systems:
  moore-lewis-500k:
    select: {method: moore-lewis, words: 500000}
  default-250k:
    select: {words: 250000}
  default-250k-lexicon:
    select: {words: 250000, lexicon: pivot}
  700-lines:
    corpora: {in_domain: little}
    select: {words: 250000}
  700-lines-lexicon:
    corpora: {in_domain: little}
    select: {words: 250000, lexicon: pivot}
