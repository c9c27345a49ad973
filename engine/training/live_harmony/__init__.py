"""Trains the model of live harmony."""
