"""The command line, which wires services to back ends."""
