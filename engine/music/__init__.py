"""Clips, metre, keys, harmony and phrases: what the notes say, with no model."""
