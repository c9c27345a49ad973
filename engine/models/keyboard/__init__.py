"""Piano accompaniments: a figure is chosen for each section, laid over the chords and voiced."""
