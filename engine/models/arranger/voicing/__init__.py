"""Four-part harmony, note against note: a chord tone for each voice at each step."""
