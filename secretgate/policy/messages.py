"""What the model and the user are told. Only the user is told how to allow something."""

from __future__ import annotations

from secretgate.engine.finding import DENIED, PIECE
from secretgate.policy.verdict import MOST_DESCRIBED, Hit, Objection, Verdict

_MOST_NAMED, _MOST_IDS, _MOST_VARIABLES = 5, 100, 40
MOVE = "`secretgate move FILE TAG --name NAME --expression CODE`"
_USE_A_VARIABLE = (
    "Do not split, encode or otherwise disguise it. Read the value from an environment variable "
    "instead, and ask the user to set that in a git-ignored .env file; in a command, use $NAME. "
    f"For a secret that is already in a file, {MOVE} moves it to .env unseen."
)
_MASK_NOTE = (
    "secretgate put [REDACTED:<rule>:<tag>] in place of each secret in this output; the real "
    "values are untouched. To change such a file, keep its masks exactly as they are in your new "
    "text, never a placeholder: the values are put back in that same file. If an edit fails "
    "because its old text holds a mask, write the whole file with its masks instead, or delete "
    "a line with sed -i '/^NAME=/d' FILE. A mask works in no other file, command or tool. "
    f"{MOVE} moves a hard-coded secret to .env unseen. "
    'To use a secret, keep it out of the output: T=$(command); tool --token "$T".'
)
_ASK = "Do not try another way to the same end. If it is needed, ask the user to do it."
_ADVICE = {
    "mask-written": "A mask is not the value. Write the masked copy to a file of its own.",
    "own-pragma": f"Only the user may excuse a value. Leave the comment out. {_USE_A_VARIABLE}",
}


def _listed(hits: list[Hit]) -> str:
    def place(hit: Hit) -> str:
        line = f"line {hit.line}" if hit.line else ""
        where = f"{line} of {hit.path}" if line and hit.path else line or hit.path
        placed = f"{hit.rule} ({where})" if where else hit.rule
        return f"{placed} as {hit.name}" if hit.name else placed

    named = list(dict.fromkeys(map(place, hits[:MOST_DESCRIBED])))
    more = len(named[_MOST_NAMED:]) + len(hits[MOST_DESCRIBED:])
    return ", ".join(named[:_MOST_NAMED]) + (f" and {more} more" if more else "")


def _allow(purpose: str, hits: list[Hit]) -> str:
    """A sentence to end a message with; none where the system's config forbids `allow`."""
    ids = list(dict.fromkeys(hit.id for hit in hits[:MOST_DESCRIBED] if hit.id))
    return f" {purpose}, run: secretgate allow {' '.join(ids[:_MOST_IDS])}" if ids else ""


def _blocked(summary: str, advice: str, hits: list[Hit]) -> Verdict:
    text = f"secretgate blocked this call: {summary}: {_listed(hits)}."
    message = text + _allow("If that is wrong, and to allow just this", hits)
    return Verdict(Verdict.BLOCK, f"{text} {advice}", message, hits)


def blocked_secrets(hits: list[Hit], action: str) -> Verdict:
    """`action` completes "it would ...": write, send."""
    if all(hit.kind == DENIED for hit in hits):
        advice = "Leave that word out, or use a neutral placeholder. Do not disguise it."
        return _blocked(f"it would {action} a word that the user's deny_words forbid", advice, hits)
    return _blocked(f"it would {action} a secret", _USE_A_VARIABLE, hits)


def blocked_commit(hits: list[Hit], verb: str) -> Verdict:
    first = "Unstage or git-ignore the file" if verb == "commit" else "Ask the user how to go on"
    advice = f"{first}. To take a secret out of a file, read it for the mask's tag and run {MOVE}."
    return _blocked(f"git {verb} would carry a new secret", advice, hits)


def blocked_upload(hits: list[Hit]) -> Verdict:
    advice = "Leave that file out, or send a copy made with `secretgate redact < FILE`."
    return _blocked("it would upload secrets", advice, hits)


def stopped(objection: Objection, hit: Hit) -> Verdict:
    """The hit's tag names this very call, and lets it through once."""
    action = objection.action.replace("{path}", hit.path)
    text = f"secretgate blocked this call ({hit.rule}): it would {action}."
    message = text + _allow("To let this very call through once", [hit])
    advice = objection.advice or _ADVICE.get(hit.rule, _ASK)
    return Verdict(objection.kind, f"{text} {advice}", message, [hit])


def masked(hits: list[Hit], output: object) -> Verdict:
    described = hits[:MOST_DESCRIBED]
    other_rules = {hit.rule: hit for hit in hits[MOST_DESCRIBED:]}
    brief = [hit.at(hit.path) for hit in (*described, *other_rules.values())]
    brief = list({(hit.rule, hit.path, hit.name): hit for hit in brief}.values())
    message = f"secretgate masked {_listed(brief)}." + _allow("To show it to the model", hits)
    return Verdict(Verdict.MASK, _MASK_NOTE + _which_variables(described), message, hits, output)


def _which_variables(hits: list[Hit]) -> str:
    """What the masks of the user's own secrets stand for, so that the agent can still debug."""
    tags: dict[str, dict[str, None]] = {}
    for hit in hits:
        if hit.origins:
            names = [
                f"{name} in {file}" if name else f"a secret in {file}" for name, file in hit.origins
            ]
            what = "part of " * (hit.kind == PIECE) + " and ".join(names[:_MOST_NAMED])
            tags.setdefault(what, {})[hit.tag] = None
    told = [f"{', '.join([*own][:_MOST_NAMED])} is {what}" for what, own in tags.items()]
    return f" Tag {'; '.join(told[:_MOST_VARIABLES])}." if told else ""


def refused_prompt(hits: list[Hit], offer: str) -> Verdict:
    """`offer` gives a masked copy of the prompt, if that is what holds a secret."""
    advice = "To let the agent use a value, put it in .env and name its variable."
    if any(hit.path for hit in hits):
        advice = "Instead of attaching a file, ask the agent to read it, which masks it."
    text = (
        f"secretgate did not send this prompt, which holds a secret: {_listed(hits)}. {advice}"
        + _allow("To send it as it is", hits)
        + offer
    )
    return Verdict(Verdict.BLOCK, text, text, hits)


def exposed_instructions(hits: list[Hit]) -> Verdict:
    text = (
        f"secretgate found a secret in an instruction file: {_listed(hits)}. The host sends such "
        "files to the model by itself, so take it out."
    ) + _allow("If it is no secret", hits)
    return Verdict(Verdict.WARN, text, text, hits)


def let_through(cause: str, verdict: Verdict) -> Verdict:
    text = f"{cause}, so it let this through: {_listed(list(verdict.hits))}."
    return Verdict(Verdict.NOTICE, text, text)
