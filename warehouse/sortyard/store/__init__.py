"""The warehouse file: loading into it, publishing it and exporting from it."""
