"""One module a system, with its presets in a TOML file of the same name."""
