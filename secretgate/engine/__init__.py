"""Text in, findings out. No I/O."""
