import pytest

from secretgate import Config, Scanner, SecretgateError

CONFIG = """deny_words = ["Émile"]

[[rules]]
id = "acme-key"
keywords = ["acme-"]
pattern = 'acme-\\d{6}'
"""


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_config_as_people_save_it(box, codec, newline):
    box.write(".secretgate.toml", CONFIG.replace("\n", newline).encode(codec))
    found = Scanner(Config.load()).scan_text("ÉMILE has acme-123456")
    assert [finding.rule for finding in found] == ["deny-word", "acme-key"]


def test_a_config_in_another_encoding_is_named(box):
    box.write(".secretgate.toml", CONFIG.encode("cp1252"))
    with pytest.raises(SecretgateError, match=r"\.secretgate\.toml: not UTF-8"):
        Config.load()


def test_the_users_and_the_projects_configs_add_up(box):
    box.write(".secretgate.toml", 'deny_words = ["orca"]')
    box.write("../home/.config/secretgate/config.toml", 'deny_words = ["lynx"]')
    box.write("src/a.py", "")
    assert set(Config.load("src").deny_words) == {"orca", "lynx"}
    box.write(".secretgate.toml", 'deny_words = ["ibex"]')
    assert set(Config.load().deny_words) == {"ibex", "lynx"}


def test_an_empty_git_folder_is_no_project(box):
    box.write("../.secretgate.toml", 'deny_words = ["orca"]')
    (box.project / ".git").mkdir()
    assert Config.load().deny_words == ["orca"]
    box.git("init")
    assert Config.load().deny_words == []


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [(" = ", " =\u00a0", "no-break"), ('"', "\u201c", "curly"), ("\n", "\r", "CR alone")],
)
def test_what_pasting_brings_in_is_named(box, old, new, cause):
    box.write(".secretgate.toml", CONFIG.replace(old, new))
    with pytest.raises(SecretgateError, match=cause):
        Config.load()
