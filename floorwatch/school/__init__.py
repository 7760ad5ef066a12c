"""Teaches cameras in the background, under `run` and in the cluster alike."""
