"""The commits and pushes of a shell script on disk, such as `./release.sh`.

Its other steps are its author's affair, and the agent cannot take it apart to run the push by
itself. So only a secret that is plainly there stops it.
"""

from __future__ import annotations

from secretgate.policy.commits import judge_git
from secretgate.policy.review import Review
from secretgate.policy.whole_files import text_of_file
from secretgate.shell.script import Script
from secretgate.shell.step import Step
from secretgate.system import paths


def judge_saved_script(review: Review, step: Step) -> None:
    text = text_of_file(paths.absolute(step.script_file(), step.cwd))
    if "git " in text and ("commit" in text or "push" in text):
        objections = list(review.objections)
        script = Script(text, step.cwd, review.project.locations.home, name=step.script_file())
        judge_git(review, script)
        review.objections = objections
