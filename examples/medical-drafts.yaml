# Medicine leaflets as raw text, translated by `adapt` alone and by editing a neural model's drafts.
# docs/results.md has the figures and describes the data. Point at your copy with --set data_dir=PATH.
# The first run downloads the model from the model hub.
data_dir: ../../shared/data/medical
prepare: {case: lowercase}   # as the tokenised texts are

corpora:
  train: {prefix: ../ted/train, tokenized: true}
  in_domain: {path: in-domain.raw.de.gz}
  in_domain_pairs: {prefix: in-domain.raw}
  pool: {path: [../ted/pool.de.gz, more.de.gz], tokenized: true}
  tune: {prefix: tune.raw}
  test: {prefix: test.raw}

decoder:
  flags: -search-algorithm 1 -cube-pruning-pop-limit 200

systems:
  adapt:
    adapt: {}
  adapt-pairs:
    adapt: {}
    corpora: {in_domain: in_domain_pairs}
  edited:
    adapt: {draft_model: google-t5/t5-small}
  edited-pairs:
    adapt: {draft_model: google-t5/t5-small}
    corpora: {in_domain: in_domain_pairs}
  edited-base:
    adapt: {draft_model: google-t5/t5-base, without: [fine-tuning]}
  edited-base-pairs:
    adapt: {draft_model: google-t5/t5-base, without: [fine-tuning]}
    corpora: {in_domain: in_domain_pairs}
