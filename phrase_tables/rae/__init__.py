"""This package has the recursive autoencoder (RAE), and the lexicon and detector built on it."""
