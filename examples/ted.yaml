# Adapting to TED talks, with the tuning and test sets of Koch's thesis. docs/results.md has the
# figures and describes the data. Point at your copy with --set data_dir=PATH.
data_dir: ../../shared/data/ted

corpora:
  train: {prefix: train, tokenized: true}
  in_domain: {path: in-domain.de.gz, tokenized: true}
  in_domain_pairs: {prefix: in-domain, tokenized: true}
  dev: {path: dev.de.gz, tokenized: true}
  pool: {path: pool.de.gz, tokenized: true}
  tune: {prefix: tune, tokenized: true}
  test: {prefix: test, tokenized: true}

decoder:
  flags: -search-algorithm 1 -cube-pruning-pop-limit 200

systems:
  baseline: {}
  adapt:
    adapt: {}
  adapt-pairs:
    adapt: {}
    corpora: {in_domain: in_domain_pairs}
  moore-lewis:
    select: {method: moore-lewis}
  pivot-random:
    select: {method: moore-lewis}
    paraphrase: {method: random, lexicon: pivot, rate: 0.2}
  pivot-decode:
    select: {method: moore-lewis}
    paraphrase: {method: decode, lexicon: pivot}
  rae-random:
    select: {method: moore-lewis}
    paraphrase: {method: random, lexicon: rae, rate: 0.2}
  rae-decode:
    select: {method: moore-lewis}
    paraphrase: {method: decode, lexicon: rae}
