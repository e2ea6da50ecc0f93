"""Puts our entries into each host's settings, takes them out, and checks them."""
