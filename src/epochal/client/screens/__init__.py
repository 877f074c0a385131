"""What each form shows, and what its controls do."""
