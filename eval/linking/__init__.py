"""Fits the weights of engine/conditions/linking, and checks them on sources that were left out."""
