"""Scans files, the index and history, and reports what it finds.

A small scan is mostly start-up, so these modules do without `typing` and `dataclasses`, and
import what only some scans need where it is used.
"""
