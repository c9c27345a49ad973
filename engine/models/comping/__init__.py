"""Jazz, bossa and folk accompaniments, written by stated rules and search over a lead sheet."""
