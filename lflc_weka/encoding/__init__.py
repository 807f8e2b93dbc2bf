"""Columns to numbers, fitted on the training rows alone."""
