"""Events as the real hosts sent them, moved into the sandbox and given a token."""

import json
from pathlib import Path

from tests.support import fake, github_token

TOKEN = github_token()
# Base64 of a PNG, in which a run happens to look like a key.
PICTURE = fake("iVBORw0KGgo{alnum:60}/AIza{alnum:35}/{alnum:13}")
MASK = "[REDACTED:github-token:"
PAYLOADS = Path(__file__).with_name("payloads")


class Hook:
    def __init__(self, box, host):
        self.box = box
        self.host = host

    def event(self, name, **fields):
        text = (PAYLOADS / self.host / f"{name}.json").read_text()
        text = text.replace("/home/dev/project", str(self.box.project))
        text = text.replace("/home/dev", str(self.box.home))
        return json.loads(text.replace("<SECRET>", TOKEN)) | fields

    def send(self, event, env=None):
        """The reply. It must be one ASCII object that neither holds the token nor approves."""
        stdin = event if isinstance(event, str) else json.dumps(event)
        done = self.box.run("hook", self.host, stdin=stdin, env=env)
        assert done.stdout.isascii() and '"allow"' not in done.stdout
        self.status, self.raw = done.returncode, done.stdout + done.stderr
        return json.loads(done.stdout)

    def __call__(self, name, env=None, **fields):
        return self.send(self.event(name, **fields), env)
