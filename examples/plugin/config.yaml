# This config uses every part of the example package. Its corpora are those of `moses-ext init`.
corpora:
  train: {prefix: data/train}
  in_domain: data/in-domain.de
  pool: data/pool.de
  tune: {prefix: data/tune}
  test: {prefix: data/test}

tuning:
  n_best_features: [length-ratio usual=1.1]

systems:
  baseline: {}
  lab:
    select: {method: known-words, settings: {min_count: 1}}
    decoder:
      flags: [-feature-add, Repetition shortest=2, -weight-add, Repetition0= -0.5]
    steps:
      lab.count-words: {}
