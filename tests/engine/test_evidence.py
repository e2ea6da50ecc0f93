"""The features that the engine notes, and the file that weighs them."""

import re
import tomllib

import pytest

from secretgate.engine.evidence import LITERAL, PASSWORD_NAME, SETTING, TOKEN_NAME, weigh
from secretgate.engine.value_features import value_features
from tests.support import REPOSITORY, fake

TABLE = tomllib.loads((REPOSITORY / "patterns/evidence/weights.toml").read_text("utf-8"))


def test_every_weight_is_for_a_feature_that_the_engine_notes():
    source = "".join(path.read_text("utf-8") for path in REPOSITORY.glob("secretgate/engine/*.py"))
    noted = set(re.findall(r'["<](\w+)[">]', source))
    assert {*TABLE["weights"], *TABLE["vetoes"]} <= noted
    paired = {name for first, others in TABLE["together"].items() for name in (first, *others)}
    assert {*paired, *TABLE["strong"], *TABLE["weak"]} <= set(TABLE["weights"])


def test_one_bad_sign_is_outweighed_but_a_veto_is_not():
    assert weigh(fake("Harbor{digits:1}Bar!"), (PASSWORD_NAME, SETTING)).confidence == "medium"
    assert weigh("foo-bar-word", (PASSWORD_NAME, SETTING)).confidence is None
    vetoed = weigh(fake("${{alnum:32}}"), (PASSWORD_NAME, SETTING))
    assert (vetoed.confidence, vetoed.explanation()) == (None, "the value is a reference")


def test_an_explanation_adds_up():
    explanation = weigh("tulip", (TOKEN_NAME, LITERAL)).explanation()
    assert (
        explanation == "scores 0 of the 10 needed (literal +2, plain +2, short with token name -4)"
    )


def test_only_a_dotenv_file_shows_that_two_words_are_one_value(values):
    assert values("DB_PASSWORD=Tundra Fox\n", ".env") == ["Tundra Fox"]
    assert values("PGPASSWORD=tundra psql\n", "run.sh") == ["tundra"]


@pytest.mark.parametrize("size", [31, 32])
def test_hex_before_a_line_break_is_weighed_like_any_other(size):
    assert "hexadecimal" in value_features(fake(f"{{hex:{size}}}") + "\n")
