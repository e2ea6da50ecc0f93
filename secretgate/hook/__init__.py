"""One hook call: stdin, a deadline, the reply and the audit log."""
