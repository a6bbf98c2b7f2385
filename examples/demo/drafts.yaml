# `make demo-drafts`: the demo's task again, by editing the drafts of a small neural model.
# The first run downloads google-t5/t5-small (240 MB, Apache-2.0) from the model hub.
data_dir: data
work: ../../work/demo-drafts

corpora:
  train: {prefix: train}
  in_domain: in-domain.de
  dev: dev.de
  pool: pool.de
  tune: {prefix: tune}
  test: {prefix: test}

decoder:
  flags: -search-algorithm 1 -cube-pruning-pop-limit 200

systems:
  adapt:
    adapt: {rounds: 5}
  edited:
    adapt: {rounds: 5, draft_model: google-t5/t5-small}
