"""The chord plan: a chord and its bass for each beat of a tune."""
