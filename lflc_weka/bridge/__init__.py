"""The JVM, and the only code that touches Weka."""
