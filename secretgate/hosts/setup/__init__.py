"""What each host's `install.py` builds on: settings files, plugin files and command lines."""
