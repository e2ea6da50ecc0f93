"""Keeps secrets out of what coding agents write, run and send to a model."""

__version__ = "0.1.0"
__all__ = ["Config", "Finding", "Scanner", "SecretgateError", "redact_text", "scan_text"]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from secretgate.api import Config, Finding, Scanner, SecretgateError, redact_text, scan_text


def __getattr__(name: str) -> object:
    # Every hook call imports this package, so the library loads only when it is asked for.
    if name not in __all__:
        raise AttributeError(f"module 'secretgate' has no attribute {name!r}")
    from secretgate import api

    return getattr(api, name)
