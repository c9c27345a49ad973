"""Finds the tune in a clip that holds everything in one track."""
