"""What is known of particular programs. Each is found through an entry point, and imported by nothing."""
