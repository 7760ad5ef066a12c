"""Turns the tracks of cameras into people."""
