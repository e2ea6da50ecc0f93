"""Rules and configuration: read, checked, compiled and cached."""
