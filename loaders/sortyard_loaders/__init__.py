"""Files and downloads, into the `raw` schema of a DuckDB connection."""
