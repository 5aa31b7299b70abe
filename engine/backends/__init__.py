"""Where candidates come from: the embedded index or a cluster."""
