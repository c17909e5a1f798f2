"""The time that a search may take."""

import time


class OutOfTime(Exception):
    """The deadline has passed."""


class Deadline:
    """It only ever stops a search and never steers one, so results repeat from run to run."""

    def __init__(self, seconds: float) -> None:
        self._end = time.monotonic() + seconds

    def left(self) -> float:
        """The seconds that remain. Raises `OutOfTime` if there are none."""
        seconds = self._end - time.monotonic()
        if seconds <= 0:
            raise OutOfTime
        return seconds
