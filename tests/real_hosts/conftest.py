import pytest

from tests.real_hosts.claude import Claude, ClaudeWithoutPlugin
from tests.real_hosts.codex import Codex
from tests.real_hosts.gemini import Gemini


@pytest.fixture(params=[True, False], ids=["protected", "control"])
def protected(request):
    return request.param


@pytest.fixture
def gemini(box):
    return Gemini(box)


@pytest.fixture
def claude(box):
    return Claude(box)


@pytest.fixture
def bare_claude(box):
    """Where the plugin would hide a gap in the settings hooks."""
    return ClaudeWithoutPlugin(box)


@pytest.fixture
def codex(box):
    return Codex(box)
