"""What belongs to the three built-in studies alone."""
