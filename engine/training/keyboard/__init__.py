"""Collects the keyboard styles' figures, and trains the models that choose and voice them."""
