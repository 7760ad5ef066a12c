"""Groups of commands. Each imports what it needs when called, so that `--help` is instant."""
