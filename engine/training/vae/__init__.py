"""The VAE's data set and recipe."""
