"""All analysis of pixels."""
