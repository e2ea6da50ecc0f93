"""Audit mode and the pause: times at which the hooks only log what they would have stopped."""

from __future__ import annotations

import os
import time

from secretgate.rules.config import Config
from secretgate.rules.enforcement import AUDIT, PAUSE
from secretgate.system import files, paths
from secretgate.system.atomic_write import write_atomic
from secretgate.system.durations import local_time
from secretgate.system.locations import Locations

LONGEST_PAUSE = 8 * 3600  # seconds


def why_relaxed(locations: Locations, config: Config) -> str:
    """What to tell the user while the hooks do not enforce; empty while they do."""
    if PAUSE not in config.forbid and (end := pause_end(locations)):
        return f"secretgate is paused until {local_time(end)} (`secretgate resume` ends that)"
    return "secretgate is in audit mode" if config.mode == AUDIT else ""


def pause_end(locations: Locations) -> float | None:
    """None unless a pause is running. A damaged file, or a clock that was set back, ends it."""
    if not paths.exists(path := _pause_file(locations)):
        return None
    try:
        start, end = map(float, (files.read_text(path) or "").split())
    except (OSError, ValueError):
        return None
    return end if start <= time.time() < end <= start + LONGEST_PAUSE else None


def start_pause(locations: Locations, seconds: int) -> float:
    start = int(time.time())
    write_atomic(_pause_file(locations), f"{start} {start + seconds}\n".encode())
    return start + seconds


def end_pause(locations: Locations) -> bool:
    """Say whether one was running."""
    was_running = pause_end(locations) is not None
    if paths.exists(path := _pause_file(locations)):
        os.unlink(path)
    return was_running


def _pause_file(locations: Locations) -> str:
    return f"{locations.state}/pause"
