"""Tables, plots and other tools' formats, made from saved results."""
