"""The secrets that a command would commit, and the order in which its git steps are judged."""

from __future__ import annotations

from secretgate.policy import messages
from secretgate.policy.carried_files import CarriedFiles
from secretgate.policy.confidence import COMMIT, PUSH, Use
from secretgate.policy.pushes import judge_push
from secretgate.policy.review import Review
from secretgate.policy.unchecked import filtered_file, unpredictable_push
from secretgate.policy.verdict import Hit
from secretgate.policy.whole_files import text_of_file
from secretgate.shell.git_filters import clean_filter, is_encrypting
from secretgate.shell.git_index import Addition
from secretgate.shell.git_outgoing import PlannedCommit, outgoing
from secretgate.shell.script import Script
from secretgate.shell.words import unknown
from secretgate.system.git_objects import deleted_files
from secretgate.system.virtual_disk import UNKNOWN


def judge_git(review: Review, script: Script) -> None:
    made: list[PlannedCommit] = []
    for event in outgoing(script, review.project.locations):
        if event is None:
            review.objections.append(unpredictable_push())
        elif isinstance(event, PlannedCommit):
            made.append(event)
            _judge_commit(review, script, event, COMMIT)
        else:
            for commit in made if review.project.allows else ():  # allowed in is not allowed out
                _judge_commit(review, script, commit, PUSH)
            judge_push(review, event, script)
        if review.secrets:
            return


def _judge_commit(review: Review, script: Script, commit: PlannedCommit, use: Use) -> None:
    call = commit.call
    with CarriedFiles(review.project, use, call.git(), script.deadline) as carried:
        if not commit.is_new:
            carried.reader.start()  # it starts up while the changes are listed
            carried.older_versions = lambda path: _older_versions(commit, path)
        hits = carried.in_blobs(commit.staged())
        hits += carried.in_message(_filled(commit.message, review), f"the {call.verb}'s message")
        for addition in commit.additions:
            hits += _in_addition(review, commit, addition, carried)
    if hits:
        review.refuse(messages.blocked_commit(hits, "commit" if use is COMMIT else "push"))


def _in_addition(
    review: Review, commit: PlannedCommit, addition: Addition, carried: CarriedFiles
) -> list[Hit]:
    path, file = addition.path, addition.file
    hits = carried.in_file(path, file) if file else carried.in_text(path, addition.text)
    command = clean_filter(commit.call, path) if hits and not commit.is_new else ""
    if not command:
        return hits
    # Git stores what the filter prints. We never run it, but may know what it does.
    text = text_of_file(file) if file else addition.text
    stored = Script(command, commit.call.top, review.project.locations.home, stdin=text).output
    if UNKNOWN not in stored:
        return carried.in_text(path, stored)
    commit.is_predictable = False
    if not is_encrypting(command):
        review.objections.append(filtered_file(path))
    return []


def _older_versions(commit: PlannedCommit, path: str) -> list[str]:
    """The file in each parent of the commit, and the files that it may have been moved from."""
    call = commit.call
    moved = {outcome.copy_of for outcome in call.step.files.values() if outcome.copy_of}
    sources = [a.file for a in commit.additions if a.path == path and a.file.startswith((*moved,))]
    removed = [place for place, outcome in call.step.files.items() if outcome.removed]
    places = [path, *removed, *(file for file in sources if file.startswith((*removed,)))]
    names = [place.removeprefix(call.top + "/") for place in places]
    gone = deleted_files(call.git_without_filters(), "HEAD")
    return [f"MERGE_HEAD:{names[0]}", *(f"HEAD:{name}" for name in names), *gone]


def _filled(message: str, review: Review) -> str:
    """The message with the values of the variables that it names."""
    for name, value in review.project.variables() if UNKNOWN in message else ():
        message = message.replace(unknown(name), value)
    return message
