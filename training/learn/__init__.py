"""Classifiers and their evaluation, on plain data. Nothing here knows Django."""
