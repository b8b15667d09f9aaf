"""Rules, levels, the verdict and its causes."""
