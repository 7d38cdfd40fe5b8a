"""The Python interface, which the command line mirrors."""
