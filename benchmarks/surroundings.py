"""Count the test cases' secrets that are missed once a tool has put something around the text."""

from functools import partial

from secretgate import redact_text
from tests.engine.support import CASE_FILES, leaks, load
from tests.engine.test_surroundings import LINES, STRINGS, with_margins


def main() -> None:
    cases = [c for file in CASE_FILES for c in load(file, 0) if c.secrets and not c.needs_path]
    tools = {name: partial(with_margins, form=form) for name, form in LINES.items()} | STRINGS
    for name, surround in tools.items():
        masked = [(case, redact_text(surround(case.text))) for case in cases]
        missed = sum(any(leaks(secret, text) for secret in case.secrets) for case, text in masked)
        print(f"{name}: {missed} of {len(cases)} missed, {missed / len(cases):.1%}")


if __name__ == "__main__":
    main()
