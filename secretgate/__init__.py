"""Keeps secrets out of what coding agents write, run and send to a model."""

__version__ = "0.2.0"
__all__ = [
    "Config",
    "Finding",
    "RedactingFilter",
    "Scanner",
    "SecretgateError",
    "redact_data",
    "redact_text",
    "scan_text",
]

TYPE_CHECKING = False  # the `secretgate` command imports this module before there is a bundle
if TYPE_CHECKING:
    from secretgate.api import (
        Config,
        Finding,
        Scanner,
        SecretgateError,
        redact_data,
        redact_text,
        scan_text,
    )
    from secretgate.log_filter import RedactingFilter


def __getattr__(name: str) -> object:
    # Every hook call imports this package, so the library loads only when it is asked for.
    if name not in __all__:
        raise AttributeError(f"module 'secretgate' has no attribute {name!r}")
    module = "log_filter" if name == "RedactingFilter" else "api"
    return getattr(__import__(f"secretgate.{module}", fromlist=[name]), name)
