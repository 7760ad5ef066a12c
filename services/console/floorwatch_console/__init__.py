"""The operators' pages: files that a browser runs against the public API."""
