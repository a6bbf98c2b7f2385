# Does ITG search with an RAE classifier reorder better than with a MaxEnt one, and than the
# phrase-based decoder? docs/itg.md has the figures. Point at the data with --set data_dir=PATH.
data_dir: ../../shared/data/ted
ter: false

corpora:
  train: {prefix: train, tokenized: true}
  tune: {prefix: tune, tokenized: true}
  test: {prefix: test, tokenized: true}

decoder:
  flags: -search-algorithm 1 -cube-pruning-pop-limit 200

tuning:
  optimizer: mira  # Its seeds differ less than MERT's, whose noise would hide small effects.
  rounds: 6
  seeds: [1, 2, 3]

systems:
  phrase-based: {}
  itg-maxent:
    decoder: {search: itg, reordering: maxent}
  itg-rae:
    decoder: {search: itg, reordering: rae}
    against: itg-maxent
  # BLEU by the number of examples; the two above have 200,000.
  examples:
    decoder: {search: itg}
    seeds: 1
    grid:
      decoder.reordering: [maxent, rae]
      decoder.reordering_settings.examples: [20000, 60000]
