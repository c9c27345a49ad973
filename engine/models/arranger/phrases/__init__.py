"""Finds the notes on which the phrases of a tune end."""
