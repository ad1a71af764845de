"""Limits, pauses and guests."""
