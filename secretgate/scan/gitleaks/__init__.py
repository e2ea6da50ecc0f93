"""Adopts what a project has set up for gitleaks. Its files are read as data."""

from __future__ import annotations

from secretgate.system import paths

CONFIG_FILE, IGNORE_FILE = ".gitleaks.toml", ".gitleaksignore"


def import_comment(file_name: str) -> str:
    """The line in the project's config by which a scan knows that the file was imported."""
    return f"# Imported from gitleaks: {file_name}"


def unused_files(root: str, config_text: str) -> list[str]:
    present = [name for name in (CONFIG_FILE, IGNORE_FILE) if paths.exists(f"{root}/{name}")]
    return [name for name in present if import_comment(name) not in config_text]
