"""Fits the small weights that floorwatch ships."""
