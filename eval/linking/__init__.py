"""Fits the weights of engine/linking, and checks them on sources that were left out."""
