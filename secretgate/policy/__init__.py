"""Host-neutral action in, verdict out."""
