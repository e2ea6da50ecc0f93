"""The questions that a host can put to the policy. Each answer is a Verdict, or None."""

from __future__ import annotations

from collections.abc import Iterable

from secretgate.engine.masks import apply_masks
from secretgate.policy import masked_history, messages
from secretgate.policy.block import judge_call
from secretgate.policy.call import Call
from secretgate.policy.config_repair import is_repair
from secretgate.policy.host_description import NO_HOSTS, HostCatalog
from secretgate.policy.mask import mask_output
from secretgate.policy.only_copy.learning import learn_generated
from secretgate.policy.project import Project
from secretgate.policy.prompt import Sent, judge_instructions, judge_prompt
from secretgate.policy.review import Review
from secretgate.policy.session import NO_SESSION, Session
from secretgate.policy.verdict import Verdict
from secretgate.policy.write_back import events
from secretgate.system import SecretgateError, paths
from secretgate.system.locations import Locations


class Gate:
    def __init__(
        self, locations: Locations, hosts: HostCatalog = NO_HOSTS, session: Session = NO_SESSION
    ) -> None:
        self.locations = locations
        self.verdicts: list[Verdict] = []  # for the audit log
        self._project = Project(locations, hosts)
        self._session = session
        self._has_pending = False

    def repair_files(self) -> None:
        """Put the values back in files that were written with masks. First, at every event."""
        self._has_pending = paths.exists(self.locations.pending)
        if self._has_pending:
            self.verdicts += events.repair_files(self._session, self.locations)

    @property
    def notices(self) -> list[str]:
        return list(dict.fromkeys(v.message for v in self.verdicts if v.kind == Verdict.NOTICE))

    def before(self, call: Call) -> Verdict | None:
        """May this call run?"""
        self._load_config_for(call)
        review = Review(call, self._project, self._session)
        verdict = judge_call(review)
        for waived in review.waived:
            self._let_through(waived)
        may_run = not verdict or verdict.kind == Verdict.GUARD
        if may_run and (review.repairs or (self._has_pending and review.changed)):
            self.record(events.prepare_for(review))
        return self.record(verdict)

    def rewrites(self, call: Call) -> bool:
        """Only fill in `call.rewrites`, for a host that asks about the new write separately."""
        self._tolerate_broken_config()
        judge_call(Review(call, self._project, self._session))
        return bool(call.rewrites)

    def after(self, call: Call, output: object) -> Verdict | None:
        """Mask every string in `output`, any JSON value, that `call` produced."""
        self._load_config_for(call)
        if self._has_pending and call.changes:
            events.forget_unwritten(call, self.locations)
        if call.command and call.generates:
            learn_generated(call.command, self._project)
        return self._enforce(mask_output(call, output, self._project))

    def prompt(
        self, text: str, attached: Iterable[str] = (), inlined: Iterable[tuple[str, str]] = ()
    ) -> Verdict | None:
        """May this prompt be sent? `text` is as the user gave it, `attached` are absolute paths,
        and `inlined` the names and texts of the files that the host has already read."""
        self._tolerate_broken_config()
        self._project.inventory.discover()
        self._remind()
        return self._enforce(judge_prompt(text, attached, inlined, self._project))

    def instructions(self, sent: Iterable[Sent]) -> Verdict | None:
        """Do these files, which the host sends with no hook to mask them, hold a secret?"""
        self._tolerate_broken_config()
        if self._session.is_starting:
            self._project.inventory.discover(afresh=True)
        self._remind()
        return self._enforce(judge_instructions(sent, self._project))

    def mask(self, output: object) -> Verdict | None:
        """Mask text on its way to the model that came from no tool, such as the history."""
        self._tolerate_broken_config()
        project, call = self._project, Call("", {}, self.locations.root)
        verdict = mask_output(call, output, project)
        if verdict and project.why_relaxed:
            new = {hit.tag for hit in verdict.hits} - masked_history.masked_before(self.locations)
            verdict.hits, verdict.is_enforced = [h for h in verdict.hits if h.tag in new], False
            self.record(verdict)
            project.allows.waive(new)
            verdict = mask_output(call, output, project)
        elif verdict:
            masked_history.remember(self.locations, verdict)
        return self.record(verdict)

    def shown(self, name: str) -> str:
        """A tool's name as the log may give it."""
        self._tolerate_broken_config()
        return self._project.shown(name)

    def masked(self, text: str) -> str:
        """Text of the call, such as its command, as a message for the user may quote it."""
        found = self._project.find(text, masking=True)
        return apply_masks(text, found, self._project.tags.tag)

    def permits(self, tool: str) -> bool:
        return not self._project.denies_tool(tool)

    def record(self, verdict: Verdict | None) -> Verdict | None:
        if verdict:
            self.verdicts.append(verdict)
        return verdict

    def _enforce(self, verdict: Verdict | None) -> Verdict | None:
        if verdict and self._project.why_relaxed:
            self._let_through(verdict)
            return None
        return self.record(verdict)

    def _let_through(self, verdict: Verdict) -> None:
        verdict.is_enforced = False
        self.verdicts += verdict, messages.let_through(self._project.why_relaxed, verdict)

    def _remind(self) -> None:
        """At each prompt, so that nobody takes the hooks for stricter or laxer than they are."""
        project, ignored = self._project, self._project.config.ignored_mode
        relaxed = project.why_relaxed and f"{project.why_relaxed}: it blocks and masks nothing."
        if text := relaxed or (ignored and f"secretgate: {ignored}"):
            self.record(Verdict(Verdict.NOTICE, text, text))

    def _load_config_for(self, call: Call) -> None:
        """While the config is broken, any call but its repair fails."""
        try:
            self._project.load_config()
        except SecretgateError:
            if not is_repair(call, self._project):
                raise
            self._project.use_sound_configs()
        self._project.inventory.join(self._session.name)

    def _tolerate_broken_config(self) -> None:
        """The user must be able to ask the agent for the repair."""
        try:
            self._project.load_config()
        except SecretgateError:
            self._project.use_sound_configs()
        self._project.inventory.join(self._session.name)
