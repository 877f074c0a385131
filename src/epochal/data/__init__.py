"""The game's rules and tunings: TOML data, its schema, and the code that loads and lints it."""
