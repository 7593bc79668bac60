"""Paper files: reading their TOML, and their tables of constants."""
