"""Trains the arranger that learned styles of format 1 hold."""
