"""Teaches a small student one camera's view, from that camera's own footage."""
