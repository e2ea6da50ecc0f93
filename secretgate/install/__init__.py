"""Chooses hosts for `install`, `uninstall` and `doctor`, and checks what is installed."""
