"""Clusters: k-means."""
