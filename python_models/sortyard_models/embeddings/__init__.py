"""Vectors that stand for meaning, for topics and labels alike."""
