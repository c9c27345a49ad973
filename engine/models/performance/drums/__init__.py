"""A drummer's accents and ghost notes, for clips and live play."""
