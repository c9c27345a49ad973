"""Names the style of a few bars, from their texture, rhythm, lines and harmony."""
