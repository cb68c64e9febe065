"""What users read about a published warehouse."""
