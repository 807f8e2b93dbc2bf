"""Measures, splits and statistical tests."""
