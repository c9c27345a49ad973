"""Data sets and recipes of the piano and drum models."""
