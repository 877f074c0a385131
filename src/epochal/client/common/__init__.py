"""Small helpers that the rest of the client shares: text formatting, key names and record arrays."""
