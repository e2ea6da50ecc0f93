"""Files, the git index and history, baselines and reports."""
