"""The `lflc` command: parse, call, print."""
