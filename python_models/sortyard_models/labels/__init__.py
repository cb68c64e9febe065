"""Labels: multi-label classification."""
