"""Forms and controls, read from data, and the few widgets that draw them."""
