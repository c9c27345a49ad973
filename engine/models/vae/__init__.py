"""The style-conditioned VAE of Lim, Chan and Loo, "Style-Conditioned Music Generation"."""
