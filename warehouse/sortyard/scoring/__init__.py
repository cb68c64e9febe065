"""Scores rows outside the warehouse, with a published model."""
