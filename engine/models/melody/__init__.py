"""Finds a clip's tune: among its tracks, and among the notes of one track."""
