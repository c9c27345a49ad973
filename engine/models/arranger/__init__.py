"""The arranger: writes a new accompaniment under the user's own tune."""
