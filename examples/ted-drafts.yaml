# TED talks as raw text, translated by `adapt` alone and by editing a neural model's drafts.
# docs/results.md has the figures and describes the data. Point at your copy with --set data_dir=PATH.
# The first run downloads the model from the model hub.
data_dir: ../../shared/data/ted
prepare: {case: lowercase}   # as the tokenised texts are

corpora:
  train: {prefix: train, tokenized: true}
  in_domain: {path: in-domain.de.gz, tokenized: true}
  dev: {path: dev.de.gz, tokenized: true}
  pool: {path: pool.de.gz, tokenized: true}
  tune: {prefix: tune.raw}
  test: {prefix: test.raw}

decoder:
  flags: -search-algorithm 1 -cube-pruning-pop-limit 200

systems:
  adapt:
    adapt: {}
  edited:
    adapt: {draft_model: google-t5/t5-small}
  edited-base:
    adapt: {draft_model: google-t5/t5-base, without: [fine-tuning]}
