"""Classifiers for ITG decoding: do two neighbouring blocks merge straight, or inverted?"""
