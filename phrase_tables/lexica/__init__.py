"""Synonym lexica are built, filtered, merged and exported here."""
