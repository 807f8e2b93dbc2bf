"""Model files of format version 1, converted as they are read."""
