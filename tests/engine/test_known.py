import base64
import json
from urllib.parse import quote, quote_plus

import pytest

from secretgate.engine.detector import Detector
from secretgate.rules.config import Config
from tests.support import fake

LONG = fake("{alnum:24}")
SHORT = fake("Kelp&{alnum:3} {digits:3}")
SPELLINGS = {
    "bare": lambda value: value,
    "base64": lambda value: base64.b64encode(value.encode()).decode(),
    "base64 at 1": lambda value: base64.b64encode(f":{value}\n".encode()).decode(),
    "base64 at 2": lambda value: base64.b64encode(f"a:{value}!".encode()).decode(),
    "hex": lambda value: value.encode().hex(),
    "percent": lambda value: quote(value, safe=""),
    "form": quote_plus,
    "every byte escaped": lambda value: "".join(f"%{byte:02X}" for byte in value.encode()),
    "json": lambda value: json.dumps(value).replace("&", "\\u0026"),
}


@pytest.mark.parametrize("value", [LONG, SHORT], ids=["long", "short"])
@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_known_value_is_found_however_it_is_spelled(value, spelling):
    engine = Detector(Config.default(), known=[value])
    findings = engine.scan(f"got {SPELLINGS[spelling](value)} back")
    assert [(finding.rule, finding.confidence) for finding in findings] == [("known-value", "high")]


def test_a_known_value_of_several_lines_keeps_them():
    value = fake("{alnum:20}\n{alnum:20}")
    [finding] = Detector(Config.default(), known={value}).scan(f"x {value} y")
    assert finding.parts == ((2, 22), (23, 43))


def test_thousands_of_known_values():
    values = [fake("{alnum:24}", seed) for seed in range(3000)]
    engine = Detector(Config.default(), known=values)
    text = " ".join(values[::3])
    assert [finding.value(text) for finding in engine.scan(text)] == values[::3]
