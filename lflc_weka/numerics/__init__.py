"""Matrices, compiled loops, threads, seeds and memory: what every layer shares."""
