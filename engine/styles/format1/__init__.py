"""The arranger: writes a new accompaniment, in a learned style, under the user's own tune."""
