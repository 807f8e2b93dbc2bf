"""lflc-plus and its parts."""
