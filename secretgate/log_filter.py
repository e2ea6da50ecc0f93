"""Masks secrets in Python's log records."""

from __future__ import annotations

import logging
import traceback
from collections.abc import Mapping

from secretgate.api import Scanner, default_scanner
from secretgate.system import describe

_STANDARD_FIELDS = {*vars(logging.makeLogRecord({})), "message", "asctime"}


class RedactingFilter(logging.Filter):
    """Masks a record's message, arguments, traceback, stack and `extra` fields, and keeps it.

    Add it to each handler: a logger's own filters do not see its children's records.
    """

    def __init__(self, scanner: Scanner | None = None) -> None:
        super().__init__()
        self._scanner = scanner or default_scanner()

    def filter(self, record: logging.LogRecord) -> bool:
        extras = [name for name in vars(record) if name not in _STANDARD_FIELDS]
        try:
            self._mask_message(record)
            self._mask_traceback(record)
            for name in extras:
                setattr(record, name, self._masked_field(name, getattr(record, name)))
        except Exception as error:  # logging would print the raw record beside the failure
            record.msg = f"secretgate withheld this record: {describe(error)}"
            record.args, record.exc_info, record.exc_text, record.stack_info = (), None, None, None
            vars(record).update(dict.fromkeys(extras, "[withheld]"))
        if "message" in vars(record):  # an earlier handler's formatter left it
            record.message = record.getMessage()
        return True

    def _mask_message(self, record: logging.LogRecord) -> None:
        """Some formatters read the arguments, so those stay if masking them is enough."""
        if isinstance(record.args, Mapping):
            record.args = self._scanner.redact_data(record.args)
        if not isinstance(record.msg, str):
            record.msg = self._scanner.redact_data(record.msg)
        message = record.getMessage()
        masked = self._scanner.redact_text(message)
        if masked != message:
            record.args = self._scanner.redact_data(record.args)
            if record.getMessage() != masked:
                record.msg, record.args = masked, ()

    def _mask_traceback(self, record: logging.LogRecord) -> None:
        if record.exc_info and record.exc_info[1]:
            text = "".join(traceback.format_exception(*record.exc_info)).rstrip("\n")
            if self._scanner.redact_text(text) != text:
                record.exc_info, record.exc_text = None, text  # formatters print this as it is
        record.exc_text = record.exc_text and self._scanner.redact_text(record.exc_text)
        record.stack_info = record.stack_info and self._scanner.redact_text(record.stack_info)

    def _masked_field(self, name: str, value: object) -> object:
        """A formatter may spell out any object, so one whose text holds a secret becomes text."""
        if value is None or isinstance(value, int | float):
            return value
        [masked] = self._scanner.redact_data({name: value}).values()
        for text in () if isinstance(masked, str) else (str(masked), repr(masked)):
            if (safe := self._scanner.redact_text(text)) != text:
                return safe
        return masked
