"""Learned phrase styles of format 2. They hold figures and chords, and no network's weights, so
the shipped models can be retrained or replaced under them."""
