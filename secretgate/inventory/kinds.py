"""Which files can be sources, by their names."""

from __future__ import annotations

from secretgate.engine.file_kinds import (
    ONE_SECRET,
    is_code,
    is_dotenv,
    is_settings,
    secret_file_kind,
)

DOTENV = "dotenv file"  # or a shell's start-up file
CREDENTIALS = "credential file"  # or a key
DECLARED = "in secret_files"
CONFIGURATION = "configuration"  # a source only if it is not tracked and rules find a secret in it

# These have a syntax, so even a lone line holds more than a secret: a host, or just a setting.
WITH_SYNTAX = (
    *(".netrc", "_netrc", ".pgpass", "pgpass.conf", ".npmrc", ".yarnrc.yml", ".pypirc", ".my.cnf"),
    *(".git-credentials", ".dockercfg", ".s3cfg", ".boto", ".terraformrc", "kubeconfig"),
)
_CREDENTIAL_NAMES = (
    *WITH_SYNTAX,
    *("credentials", "credentials.json", "credentials.toml", "auth.json", ".pem", ".p8", ".ppk"),
)
_SSH_KEYS = ("id_rsa", "id_dsa", "id_ecdsa", "id_ed25519")
_CONFIGURATION_ENDS = (
    *(".json", ".jsonc", ".tfvars", ".tfstate", ".xml", ".plist", ".xcconfig"),
    *(".ps1", ".bat", ".cmd"),
)
_CONFIGURATION_WORDS = ("secret", "credential", "settings", "config", "local", "env", ".tf")
_DEPENDENCY_FOLDERS = (
    *(".git", ".hg", ".svn", "node_modules", "bower_components", "site-packages", "vendor", "Pods"),
    *("dist-packages", ".venv", ".tox", ".nox", "__pycache__", ".yarn", ".pnpm-store", ".next"),
    *(".nuxt", ".turbo", ".terraform", ".gradle", ".m2", ".cargo", ".rustup", ".npm", ".nvm"),
    *(".pyenv", ".cache", ".dart_tool", "_build", "third_party"),
)
_WORKSPACES = ("apps", "services", "packages")  # in these, `vendor` is a part of the product


def kind_by_name(name: str, folder: str) -> str | None:
    """`folder` is the name of the one that holds the file."""
    name = name.lower()
    if is_dotenv(name):
        return DOTENV
    if name.endswith(_CREDENTIAL_NAMES) or (name.startswith(_SSH_KEYS) and name[-4:] != ".pub"):
        return CREDENTIALS
    if kind := secret_file_kind(f"{folder}/{name}"):
        return CREDENTIALS if kind == ONE_SECRET else CONFIGURATION
    if is_code(name):
        is_configuration = folder in ("settings", "config") or has_telling_name(name)
    else:
        is_configuration = name.endswith(_CONFIGURATION_ENDS) or is_settings(name)
    return CONFIGURATION if is_configuration and "lock." not in name else None


def has_telling_name(name: str) -> bool:
    return any(map(name.lower().__contains__, _CONFIGURATION_WORDS))


def is_dependency_folder(name: str, parent: str) -> bool:
    return name in _DEPENDENCY_FOLDERS and not (name == "vendor" and parent in _WORKSPACES)


def is_in_dependency(path: str) -> bool:
    """`path` is relative to the project, if it lies in it."""
    folders = path.split("/")[:-1]
    return any(map(is_dependency_folder, folders, ["", *folders]))
