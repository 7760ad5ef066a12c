"""The site's settings, which the database owns."""
