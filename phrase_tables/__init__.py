"""This package aligns words, and makes phrase tables and synonym lexica."""
