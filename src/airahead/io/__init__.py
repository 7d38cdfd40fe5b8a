"""Files and frames to Readings, and tables to files."""
