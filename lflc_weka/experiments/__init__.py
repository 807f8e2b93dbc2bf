"""Grids of runs, their stored results, the published figures and the cross-check."""
