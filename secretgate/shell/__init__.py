"""A command in; its reads, writes, uploads and git calls out. Nothing is ever executed."""
