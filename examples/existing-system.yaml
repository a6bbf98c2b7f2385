# The usual job: here is my moses.ini, my in-domain text and my pool.
# The adapted system is work/existing-system/systems/adapted/moses.ini, which Moses runs unchanged.
# As it stands, this takes a small Moses system from beside the TED data; name your own files.
data_dir: ../../shared/data/ted

base:
  ini: ../../reference/small/moses.ini   # from data_dir, like the corpora

# These are tokenised and cased as the system's training text was; you get a warning if they look
# otherwise. For raw text, drop `tokenized` and describe the system's preparation under `prepare`.
corpora:
  in_domain: {path: in-domain.de.gz, tokenized: true}
  pool: {path: pool.de.gz, tokenized: true}
  # Without `tune`, the new models take a share of the old ones' weight and stay untuned.
  tune: {prefix: tune, tokenized: true}
  # Without `test`, there are no scores.
  test: {prefix: test, tokenized: true}

# prepare:
#   truecase_model: {en: model/truecase-model.en, de: model/truecase-model.de}
#   tokenizer:
#     de: [perl, /opt/moses/scripts/tokenizer/tokenizer.perl, -q, -l, de]

decoder:
  flags: -search-algorithm 1 -cube-pruning-pop-limit 200
  # For features that only Moses has:
  # backend: moses
  # root: /opt/moses

systems:
  baseline: {}
  adapted:
    adapt: {}
