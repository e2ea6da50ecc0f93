"""Chooses the variables whose values are secrets wherever they turn up."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable


def known_values(variables: "Iterable[tuple[str, str]]") -> set[str]:
    """The secrets among (name, value) pairs that are too unusual to turn up by chance."""
    words = ("TOKEN", "SECRET", "PASSWORD", "KEY")
    return {v for n, v in variables if len(v) >= 16 and n.upper().endswith(words)}
