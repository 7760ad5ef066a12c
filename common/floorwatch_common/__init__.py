"""What every service shares: messages, the site, geometry and the bus."""
