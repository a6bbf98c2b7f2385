# From a folder of PDFs to a selection and a tuned system. `make demo` leaves the other corpora in
# demo/data. Put German PDFs into demo/data/papers, or name their folder:
#   moses-ext run examples/papers.yaml --set corpora.pool.path=/home/me/pdfs
# `moses-ext corpus harvest` downloads such a folder from a university's repository.
data_dir: demo/data

corpora:
  train: {prefix: train}
  in_domain: in-domain.de
  dev: dev.de
  tune: {prefix: tune}
  test: {prefix: test}
  pool:
    path: papers
    # German sentences that are mostly letters, without near repeats.
    clean: {thesis_filter: true, duplicates: near}

decoder:
  flags: -search-algorithm 1 -cube-pruning-pop-limit 200

tuning: {rounds: 8, restarts: 10}

systems:
  baseline: {}
  papers:
    select: {}
