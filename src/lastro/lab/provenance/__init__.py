"""Which files an engine and its recordings depend on."""
