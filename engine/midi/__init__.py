"""The bytes of a Standard MIDI File, to and from one table of its events.

mido refuses files that players accept, drops the delay before an event that it does not know, and
makes an object of every event, which is most of the time of a large job.
"""
