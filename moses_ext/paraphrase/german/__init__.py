"""This package holds what the method `best` knows of German grammar."""
