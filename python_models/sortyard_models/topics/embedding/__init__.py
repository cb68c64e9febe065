"""Topics by meaning. `docs/embedding-engine.md` explains the method."""
