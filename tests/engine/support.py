"""Case files: a case marks each secret as ⟦...⟧ and writes its random parts as templates."""

import json
import random
import re
from pathlib import Path
from typing import NamedTuple

from secretgate.engine.detector import Detector
from secretgate.rules.samples import expand
from secretgate.scan.byte_detector import ByteDetector

CASE_FILES = sorted(Path(__file__).parent.glob("*.jsonl"))
FRAGMENT = 12  # this many characters of a secret in a row count as a leak


class Case(NamedTuple):
    id: str
    path: str | None
    text: str
    secrets: list[str]
    around: list[str]
    needs_path: bool  # only the file's name tells the right answer


def load(path, seed):
    rng = random.Random(seed)
    for line in Path(path).read_text("utf-8").splitlines():
        row = json.loads(line)
        template = row["text"].replace("{ghtoken}", "ghp_{checked:30}")
        parts = re.split("[⟦⟧]", expand(template, rng))
        needs_path = row.get("needs_path", False)
        yield Case(row["id"], row["path"], "".join(parts), parts[1::2], parts[::2], needs_path)


def paths_of(case):
    """A case is tried with its file's name and, unless it needs that, without."""
    return {case.path} if case.needs_path else {case.path, None}


def leaks(secret, output):
    size = min(FRAGMENT, len(secret))
    return any(secret[i : i + size] in output for i in range(len(secret) - size + 1))


def passes(case, output):
    """A clean case comes back unchanged. Any other loses its secrets and keeps the rest."""
    if not case.secrets:
        return output == case.text
    words = re.findall(r"\w{3,}", " ".join(case.around))
    kept = sum(word in output for word in words)
    return 2 * kept >= len(words) and not any(leaks(secret, output) for secret in case.secrets)


def in_bulk(engine):
    """A detector that uses hyperscan however short the text is, on a copy of `engine`."""
    detector = ByteDetector(Detector(engine.config, deny_words=bool(engine.deny_words)))
    detector.prepare_for_bulk()
    return detector
