"""Reads a table from a file as people save it.

`reader` turns any format into a grid of text cells, and `column_types` decides what they mean.
"""
