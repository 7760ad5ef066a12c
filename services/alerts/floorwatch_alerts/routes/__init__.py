"""The routes of the API, a module to each topic."""
