"""A rendered site with exact truth."""
