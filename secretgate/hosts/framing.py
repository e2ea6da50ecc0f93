"""Keeps what a host wraps around a text from the engine, which could take it for a value."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from secretgate.policy.verdict import Verdict


class Framed:
    """A text in `pieces`: a frame, a body, a frame and so on, with a frame last.

    A frame is never checked, so it may hold only the host's fixed words and numbers.
    """

    def __init__(self, body: str, head: str = "", tail: str = "") -> None:
        self.pieces = [head, body, tail]

    def split_at(self, frames: Sequence[str]) -> Framed:
        """Make a frame of each of these strings, wherever it stands in a body."""
        for frame in frames:
            pieces = self.pieces[:1]
            for body, following in zip(self.pieces[1::2], self.pieces[2::2], strict=True):
                for part in body.split(frame):
                    pieces += part, frame
                pieces[-1] = following
            self.pieces = pieces
        return self


def mask_bodies(
    texts: Sequence[Framed], mask: Callable[[object], Verdict | None]
) -> Verdict | None:
    """Mask all the bodies at once. The verdict's output is the list of texts, framed again."""
    bodies = [body for text in texts for body in text.pieces[1::2] if body]
    verdict = mask(bodies[0] if len(bodies) == 1 else bodies)
    if verdict:
        masked = iter([verdict.output] if len(bodies) == 1 else verdict.output)
        verdict.output = [
            "".join(next(masked) if n % 2 and piece else piece for n, piece in enumerate(t.pieces))
            for t in texts
        ]
    return verdict
