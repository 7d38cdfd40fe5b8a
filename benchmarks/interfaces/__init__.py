"""Every command, Python function and HTTP route, timed as a user calls it."""
