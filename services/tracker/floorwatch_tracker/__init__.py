"""Identities within a camera, and evidence of behaviour from each track."""
