"""New music from the VAE: generating, varying, morphing, reimagining, and naming a style."""
