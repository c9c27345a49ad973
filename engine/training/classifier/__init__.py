"""Trains the style classifier."""
