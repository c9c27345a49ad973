"""The registry of styles, their blends, and the store of learned ones."""
