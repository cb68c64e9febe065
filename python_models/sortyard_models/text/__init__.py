"""What is learned about a corpus' text before any model is fitted to it."""
