"""The networks of the five papers, written from their text. docs/networks.md lists the choices."""
