"""The model file: its container, its records, and a converter for each older version."""
