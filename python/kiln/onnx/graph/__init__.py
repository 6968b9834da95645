"""Graphs of Kiln's ops. A function that makes a value computes it at once if it can."""
