"""Incidents: their grade, store and API."""
