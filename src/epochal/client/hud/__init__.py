"""A small UI toolkit: forms and controls defined in TOML, and the widgets that draw them."""
