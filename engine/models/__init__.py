"""The models. Each has features, a network and its decoding; only a network imports torch."""
