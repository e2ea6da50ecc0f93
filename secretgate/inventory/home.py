"""Where the usual tools keep a user's credentials."""

from __future__ import annotations

import os

from secretgate.inventory.kinds import CONFIGURATION, CREDENTIALS, DOTENV
from secretgate.system import paths
from secretgate.system.locations import Locations

_CREDENTIAL_FILES = """.aws/credentials .aws/config .netrc _netrc .pgpass .pg_service.conf .my.cnf
.npmrc .yarnrc.yml .pypirc .docker/config.json .kube/config .git-credentials .vault-token .s3cfg
.terraformrc .terraform.d/credentials.tfrc.json .cargo/credentials .cargo/credentials.toml
.gem/credentials .gradle/gradle.properties .m2/settings.xml .composer/auth.json .databrickscfg
.cache/huggingface/token .kaggle/kaggle.json .fly/config.yml .dbt/profiles.yml .sentryclirc .boto
.snowflake/connections.toml .pulumi/credentials.json .nuget/NuGet/NuGet.Config"""
_SETTINGS_FILES = ".gitconfig .bundle/config"  # most people have them, and few keep a secret there
_UNDER_CONFIG = """gh/hosts.yml glab-cli/config.yml git/credentials containers/auth.json
pypoetry/auth.toml gcloud/application_default_credentials.json rclone/rclone.conf
fish/config.fish pip/pip.conf doctl/config.yaml stripe/config.toml netlify/config.json hub"""
_START_UP_FILES = """.profile .bashrc .bash_profile .bash_login .bash_aliases .zshenv .zprofile
.zshrc .zshrc.local .bashrc.local .exports .secrets .env .Renviron"""
_NAMING_VARIABLES = """AWS_SHARED_CREDENTIALS_FILE GOOGLE_APPLICATION_CREDENTIALS KUBECONFIG NETRC
PGPASSFILE NPM_CONFIG_USERCONFIG"""
_NO_SSH_KEYS = ("config", "known_hosts", "authorized_keys", "allowed_signers", "agent")


def home_files(locations: Locations) -> dict[str, str]:
    """The kind of each such file by its path, whether it exists or not."""
    home = locations.home
    places = [f"{home}/{name}" for name in _CREDENTIAL_FILES.split()]
    for config in {paths.parent(locations.config), f"{home}/.config"}:
        places += [f"{config}/{name}" for name in _UNDER_CONFIG.split()]
    for variable in _NAMING_VARIABLES.split():
        named = filter(paths.is_absolute, locations.env.get(variable, "").split(os.pathsep))
        # A host may hand us the project's own .env, which must not make a file pass for the user's.
        places += [path for path in named if not paths.within(paths.absolute(path), locations.root)]
    try:
        names = os.listdir(f"{home}/.ssh")
    except OSError:
        names = []
    keys = [n for n in names if not n.endswith(".pub") and not n.startswith(_NO_SSH_KEYS)]
    places += [f"{home}/.ssh/{name}" for name in sorted(keys)]
    start_up = [f"{home}/{name}" for name in _START_UP_FILES.split()]
    settings = {f"{home}/{name}": CONFIGURATION for name in _SETTINGS_FILES.split()}
    return settings | dict.fromkeys(places, CREDENTIALS) | dict.fromkeys(start_up, DOTENV)
