"""Scans files, the index and history, and reports what it finds."""
