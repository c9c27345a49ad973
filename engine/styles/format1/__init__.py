"""Plays learned styles of format 1. Their networks answer only to the features they were trained
on, so this package has its own keys, chords and beats. Nothing here may change the notes."""
