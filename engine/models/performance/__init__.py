"""Touch: the velocities that a pianist of some style would give to notes."""
