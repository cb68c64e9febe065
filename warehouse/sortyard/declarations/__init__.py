"""Reads, checks and writes `sortyard.yml`."""
