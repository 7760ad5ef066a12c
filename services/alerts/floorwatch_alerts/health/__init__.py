"""Knows, and says, when floorwatch cannot see."""
