"""Holds camera connections and publishes their encoded frames on one clock."""
