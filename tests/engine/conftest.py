import pytest

from secretgate.engine.detector import Detector
from secretgate.engine.masks import apply_masks
from secretgate.rules.config import Config


@pytest.fixture
def engine():
    return Detector(Config.default())


@pytest.fixture
def redact():
    engine = Detector(Config.default(), masking=True)

    def masked(text, path=None):
        return apply_masks(text, engine.scan(text, path), lambda value: "0123abcd")

    return masked


@pytest.fixture
def values(engine):
    return lambda text, path=None: [finding.value(text) for finding in engine.scan(text, path)]
