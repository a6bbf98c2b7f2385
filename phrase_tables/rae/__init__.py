"""The recursive autoencoder (RAE), and the lexicon and paraphrase detector built on it."""
