"""What a file's name says about its content."""

from __future__ import annotations

_CODE = frozenset(
    """asm c cc cjs clj cljs cpp cs cts cxx dart erl ex exs f90 fs go h hh hpp hs hxx inc java jl js
    jsx kt lua m mjs ml mm mts nim pas php pl pm py pyi pyx r rb rs s scala svelte swift ts tsx
    vb vue zig""".split()  # noqa: SIM905
)
_SETTINGS = (
    """ bash bat cf cfg cmd cnf conf config env ini properties service sh toml yaml yml zsh """
)
_PROSE = " adoc asciidoc markdown md mdx rdoc rst "
_SAMPLE_FOLDERS = """ __fixtures__ __mocks__ __snapshots__ __tests__ cassettes demo demos doc docs
documentation e2e example examples fixture fixtures mock mocks sample samples spec specs t test
testdata testing tests testsuite tutorial tutorials """
_SAMPLE_WORDS = """ conftest example examples fixture fixtures mock mocks readme sample samples test
tests """
_SAMPLE_SUFFIXES = " dist snap spec stories template "  # at the start, they name a subject
_SAMPLE_STARTS = ("docs_", "example_", "examples_", "examples-", "tests_", "tests-", "test_")
_TRANSLATIONS = """ i18n intl l10n lang langs language languages locale locales localization
localisation messages translation translations """
# Not es, it or pl, which may mean Elasticsearch, integration tests or a platform.
_LANGUAGES = " ar cs da de el en fi fr he hu ja ko nb nl pt ro ru sk sv th tr uk vi zh "
_DOTENV_NAMES = (".envrc", ".flaskenv", ".dev.vars", ".renviron", ".secrets")

# The kinds of file whose name alone calls up a rule.
ONE_SECRET, ACCOUNTS, KEY_PAIR, PGPASS = "one secret", "accounts", "key pair", "pgpass"
RECOVERY_CODES = "recovery codes"
# The ends of such names, with or without `.txt`.
_NAMED_FOR_SECRET = (
    *("token", "secret", "password", "passphrase", "apikey", ".key", ".erlang.cookie"),
    *("api_key", "api-key", "secret_key", "secret-key", "private_key", "private-key"),
    *("vault_pass", "vault-pass"),
)
_NAMED_FOR_ACCOUNTS = (
    *("secrets", "passwords", "credentials", "creds", "logins", "accounts", "auth", "userlist"),
    *("sasl_passwd", "passwd.client", "passwd-s3fs"),
)
_PGPASS_NAMES = (".pgpass", "pgpass.conf", "pgpass")
_AUTHENTICATOR = ".google_authenticator"
_NAMED = (*_NAMED_FOR_SECRET, *_NAMED_FOR_ACCOUNTS, *_PGPASS_NAMES, _AUTHENTICATOR)
_LAST_LETTERS = {name[-3:] for name in (*_NAMED, "txt", "json")}


def _among(word: str, words: str) -> bool:
    return word in words and word in words.split()


def _name(path: str) -> str:
    return path.rpartition("/")[2].lower()


def _extension(path: str) -> str:
    _, dot, extension = _name(path).rpartition(".")
    return extension if dot else ""


def _words(name: str) -> list[str]:
    return name.replace(".", " ").replace("-", " ").replace("_", " ").split()


def is_dotenv(path: str) -> bool:
    name = _name(path)
    if name in _DOTENV_NAMES or name.endswith(".env"):
        return True
    return name.startswith((".env.", ".env-", ".env_")) and not is_code(path)


def is_dotenv_template(path: str) -> bool:
    name = _name(path)
    return "env" in name and not {"dist", "example", "sample", "template"}.isdisjoint(_words(name))


def is_code(path: str) -> bool:
    """Source in a language where a word without quotes is never a string."""
    return path.rpartition(".")[2].lower() in _CODE


def is_settings(path: str) -> bool:
    """Configuration or a shell script, where a word without quotes is a string."""
    name = _name(path)
    by_name = name.endswith("rc") or name.startswith("dockerfile") or name == "credentials"
    return by_name or is_dotenv(path) or _among(_extension(path), _SETTINGS)


def is_entry_of_secrets(path: str) -> bool:
    """A plain file in a folder of secrets, as Docker and Kubernetes mount them."""
    folder, _, name = path.rpartition("/")
    is_plain = name != "" and _extension(name) in ("", "txt")
    return is_plain and _name(folder) in ("secrets", ".secrets")


def secret_file_kind(path: str) -> str:
    """Empty for nearly every file."""
    if path[-3:].lower() not in _LAST_LETTERS and "secrets/" not in path:
        return ""
    name = _name(path).removesuffix(".txt")
    if name.endswith(_NAMED_FOR_SECRET) or ("secrets/" in path and is_entry_of_secrets(path)):
        return ONE_SECRET
    if name.endswith(_NAMED_FOR_ACCOUNTS):
        return ACCOUNTS
    if name == "id.json" or name.endswith("keypair.json"):
        return KEY_PAIR
    names_codes = "code" in name and ("recovery" in name or "backup" in name)
    if name == _AUTHENTICATOR or (names_codes and path[-4:].lower() == ".txt"):
        return RECOVERY_CODES
    return PGPASS if name in _PGPASS_NAMES else ""


def is_translation(path: str) -> bool:
    words = _words(path.lower().replace("/", " "))
    return (
        _extension(path) in ("po", "arb", "strings", "xlf", "resx")
        or any(_among(word, _TRANSLATIONS) for word in words)
        or ("/values-" in path and _name(path) == "strings.xml")  # Android
        or _is_java_bundle(_name(path))
        or _among(_name(path).partition(".")[0], _LANGUAGES)
    )


def _is_java_bundle(name: str) -> bool:
    """Login_fr.properties, Login_fr_CA.properties or UserMessages.properties."""
    stem = name.removesuffix(".properties")
    if stem == name:
        return False
    subject, *locale = stem.split("_")
    return subject.endswith("messages") or any(_among(word, _LANGUAGES) for word in locale[-2:])


def lists_digests(path: str) -> bool:
    name = _name(path)
    return name.endswith((".lock", ".sum", ".resolved")) or "checksum" in name or "sums" in name


def is_prose(path: str) -> bool:
    return _among(_extension(path), _PROSE)


def _is_test_class(name: str) -> bool:
    """LoginTest.java, or an integration test such as LoginIT.java."""
    stem = name.partition(".")[0]
    is_integration_test = stem.endswith("IT") and not stem[-3:].isupper() and is_code(name)
    return is_integration_test or stem.endswith(("Test", "Tests", "Spec"))


def _is_sample_folder(name: str) -> bool:
    lowered = name.lower()
    return (
        _among(lowered, _SAMPLE_FOLDERS)
        or any(_among(last, _SAMPLE_FOLDERS) for last in _words(lowered)[-1:])
        or lowered.startswith(_SAMPLE_STARTS)
        or name.endswith(("Test", "Tests"))
    )


def is_illustrative(path: str) -> bool:
    """A test, example or doc, where made-up values are at home. `path` is project-relative."""
    *folders, name = path.split("/")
    return (
        any(map(_is_sample_folder, folders))
        or any(_among(word, _SAMPLE_WORDS) for word in _words(name.lower()))
        or any(_among(word, _SAMPLE_SUFFIXES) for word in _words(name.lower())[1:])
        or _is_test_class(name)
        or is_prose(name)
    )
