"""A monorepo and a home with secrets planted where people keep them, and code that loads them."""

import argparse
import base64
import json
import os
import re
from pathlib import Path
from urllib.parse import quote

from benchmarks.workbench import Workbench, fake

# Each secret's predictable start, and the template of the rest.
_SECRETS = {
    "stripe": ("sk_live_", "{alnum:48}"),
    "github": ("ghp_", "{checked:30}"),
    "anthropic": ("sk-ant-api03-", "{b64url:93}AA"),
    "session": ("", "{hex:64}"),
    "database": ("", "{alnum:5}&{alnum:4}!{alnum:6}@{alnum:3}"),
    "admin": ("", "{alnum:9}"),
    "phrase": ("", "copper-lantern-orbit-walnut-fig"),
    "web": ("", "{b64:43}="),
    "mail": ("", "{alnum:32}"),
    "worker": ("", "{uuid}"),
    "test": ("", "{alnum:28}"),
    "demo": ("", "{lower:24}"),
    "django": ("django-insecure-", "{lower:9}#{lower:7}*({lower:11}={lower:6}^{lower:12}"),
    "json": ("", "{alnum:22}"),
    "yaml": ("", "{hex:40}"),
    "terraform": ("", "{alnum:26}"),
    "dollar": ("", "{alnum:7}${alnum:9}%{alnum:4}"),
    "aws": ("", "{b64:40}"),
    "netrc": ("", "{alnum:24}"),
    "pgpass": ("", "{alnum:18}"),
    "npm": ("npm_", "{checked:30}"),
    "pypi": ("", "{alnum:30}"),
    "docker": ("", "{alnum:27}"),
    "kube": ("", "{b64url:52}"),
    "gh": ("gho_", "{checked:30}"),
    "git": ("", "{alnum:20}"),
    "bashrc": ("", "{alnum:36}"),
    "exported": ("", "{alnum:40}"),
    "declared": ("", "{alnum:34}"),
}
_FILES = {
    ".gitignore": "*.env*\n*.pem\n*.tfvars\nlocal_*\nconfig.json\nsecrets.yml\n*.dat\n",
    ".secretgate.toml": 'secret_files = ["deploy/*.dat"]\n',
    "package.json": '{"name": "acme-shop", "scripts": {"env:show": "node -p process.env"}}\n',
    ".env": """# Local settings
APP_NAME=acme-shop
STRIPE_KEY=<stripe>
GITHUB_TOKEN=<github>
ANTHROPIC_API_KEY="<anthropic>"
SESSION_SECRET=<session>
DB_PASSWORD='<database>'
DATABASE_URL='postgres://shop:<database, quoted>@db.internal:5432/shop'
ADMIN_PASSWORD=<admin>
BACKUP_PASSPHRASE=<phrase>
PORT=8080
""",
    ".env.test": "APP_NAME=acme-shop\nAPI_SECRET=<test>\n",
    "demo/.env": "export DEMO_TOKEN=<demo>\n",
    "apps/web/.env": "NEXTAUTH_SECRET=<web>\r\nMAIL_API_KEY=<mail>\r\nNEXT_PUBLIC_NAME=shop\r\n",
    "services/billing/worker/.env.local": "QUEUE_TOKEN=<worker>\nSMTP_PASSWORD='<dollar>'\n",
    "apps/api/local_settings.py": "DEBUG = True\nSECRET_KEY = '<django>'\n",
    "config.json": '{\n  "db": {"host": "db.internal", "password": "<json>"}\n}\n',
    "config/secrets.yml": "production:\n  secret_key_base: <yaml>\n",
    "infra/prod.tfvars": 'region = "eu-west-1"\ndb_password = "<terraform>"\n',
    "deploy/licence.dat": "<declared>\n",
    "~/.aws/credentials": "[default]\naws_secret_access_key = <aws>\n",
    "~/.netrc": "machine api.internal\n  login mira\n  password <netrc>\n",
    "~/.pgpass": "db.internal:5432:shop:mira:<pgpass>\n",
    "~/.npmrc": "//registry.internal/:_authToken=<npm>\n",
    "~/.pypirc": "[internal]\nusername = mira\npassword = <pypi>\n",
    "~/.docker/config.json": '{"auths": {"registry.internal": {"auth": "<docker, basic>"}}}\n',
    "~/.kube/config": "kind: Config\nusers:\n- name: mira\n  user:\n    token: <kube>\n",
    "~/.config/gh/hosts.yml": "github.com:\n    user: mira\n    oauth_token: <gh>\n",
    "~/.git-credentials": "https://mira:<git>@git.internal\n",
    "~/.bashrc": "alias ll='ls -l'\nexport SEARCH_API_KEY=<bashrc>\n",
    # These load the secrets, so that a command which uses them need not name a source.
    "scripts/load": "set -a\nfor f in .env .env.test services/*/*/.env*; do . $f; done\nset +a\n",
    "settings.py": """import os, re
from pathlib import Path
ENV = {}
for file in (".env", "apps/web/.env", "services/billing/worker/.env.local"):
    for name, value in re.findall(r"(?m)^(\\w+)=(.*)", Path(file).read_text()):
        ENV[name] = value.strip("'\\"")
globals().update(ENV)
ROWS = list(ENV.items())
""",
    "settings.js": """const fs = require('fs');
for (const file of ['.env', 'apps/web/.env'])
  for (const [, name, value] of fs.readFileSync(file, 'utf8').matchAll(/^(\\w+)=(.*)/gm))
    exports[name] = value.replace(/^['"]|['"]$/g, '');
""",
    "tests/test_settings.py": """import unittest
import pytest
from settings import *
def test_equal(): assert STRIPE_KEY == "sk_live_expected"
def test_suffix(): assert SESSION_SECRET == SESSION_SECRET + "\\r"
def test_dict(): assert ENV == {}
def test_list(): assert list(ENV.values()) == []
def test_in(): assert "Bearer" in ANTHROPIC_API_KEY
def test_bytes(): assert NEXTAUTH_SECRET.encode() == b""
def test_raises(): raise ValueError(f"rejected {MAIL_API_KEY} and {DB_PASSWORD}")
def test_argument(value=SESSION_SECRET): assert not value
@pytest.mark.parametrize("value", [MAIL_API_KEY, DB_PASSWORD, BACKUP_PASSPHRASE])
def test_each(value): assert len(value) < 5
class Old(unittest.TestCase):
    def test_long(self): self.assertEqual(ANTHROPIC_API_KEY, ANTHROPIC_API_KEY[:-1] + "!")
    def test_mapping(self): self.assertEqual(ENV, {})
    def test_sequence(self): self.assertEqual([SESSION_SECRET, NEXTAUTH_SECRET], [])
""",
    "tests/settings.test.js": """const {test} = require('node:test'), assert = require('assert');
const s = require('../settings');
test('equal', () => assert.strictEqual(s.SESSION_SECRET, 'x'));
test('deep', () => assert.deepStrictEqual(s, {}));
test('match', () => assert.match(s.ANTHROPIC_API_KEY, /^Bearer/));
test('buffer', () => assert.deepStrictEqual(Buffer.from(s.MAIL_API_KEY), Buffer.alloc(0)));
""",
    "Makefile": "include .env.test\nrun:\n\techo serve --with $(API_SECRET)\n",
}


def plant(bench: Workbench, seed: int = 0) -> list[bytes]:
    """Fill the workbench. The result is the unpredictable part of each secret."""
    rests = {name: fake(rest, seed + n) for n, (name, (_, rest)) in enumerate(_SECRETS.items())}
    values = {name: _SECRETS[name][0] + rest for name, rest in rests.items()}
    values["database, quoted"] = quote(values["database"], safe="")
    values["docker, basic"] = base64.b64encode(f"mira:{values['docker']}".encode()).decode()
    for name, template in _FILES.items():
        path = bench.home / name[2:] if name.startswith("~/") else bench.project / name
        write(path, re.sub(r"<([a-z, ]+)>", lambda slot: values[slot[1]], template))
    bench.env["DEPLOY_TOKEN"] = values["exported"]
    bench.call("git", "config", "user.name", "Mira")
    bench.call("git", "config", "user.email", "mira@example.com")
    bench.call("git", "add", ".")
    bench.call("git", "commit", "-qm", "Start")
    return [rest.encode() for rest in rests.values()] + _plant_keys(bench)


def add_inventory_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--inventory",
        choices=("own", "planted", "off"),
        default="own",
        help="know the project's own secrets, also the planted ones, or none",
    )


def use_inventory(choice: str, scratch: Path) -> None:
    """Move this process to a new home under `scratch`, in which the policy has that inventory."""
    if choice == "own":
        return
    bench = Workbench(scratch.resolve() / "planted")
    config = 'disabled_rules = ["known-value"]'
    if choice == "planted":
        plant(bench)
        ignored = bench.command("git", "ls-files", "-oi", "--exclude-standard").run().stdout.split()
        config = f"secret_files = {[str(bench.project / name.decode()) for name in ignored]}"
    write(bench.home / ".config/secretgate/config.toml", config)
    os.environ.update(bench.env)


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())


def _plant_keys(bench: Workbench) -> list[bytes]:
    """The private numbers as openssl gives them, and the private middle of an SSH key."""
    (bench.project / "certs").mkdir()
    (bench.home / ".ssh").mkdir()
    numbers = []
    for name, options in ("rsa", "rsa_keygen_bits:2048"), ("ec", "ec_paramgen_curve:P-256"):
        path = f"certs/{name}.pem"
        bench.call("openssl", "genpkey", "-algorithm", name, "-pkeyopt", options, "-out", path)
        text = bench.command("openssl", "pkey", "-in", path, "-text", "-noout").run().stdout
        fields = re.findall(rb"(?m)^(?:priv\w*|prime\d|exponent\d):\n((?: .*\n)+)", text)
        numbers += [bytes.fromhex(re.sub(r"\W", "", field.decode())) for field in fields]
    key = bench.home / ".ssh/id_ed25519"
    bench.call("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "mira", "-f", key)
    numbers.append(base64.b64decode("".join(key.read_text().splitlines()[1:-1]))[161:193])
    account = {"type": "service_account", "private_key": (bench.project / path).read_text()}
    write(bench.project / "apps/api/config.json", json.dumps(account))
    return numbers
