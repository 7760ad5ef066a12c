"""Several desks as one: they share a database and a journal, and one of them leads."""
