"""Suspensions, passing notes, runs, ties and rests between the chord tones of the voices."""
