"""The systems that are compared: numseek, its ablations, the baselines and the user's own."""
