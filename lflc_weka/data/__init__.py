"""Files in and out, and the data set type."""
