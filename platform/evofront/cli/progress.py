"""Showing a run's progress: a live display on a terminal, and plain lines elsewhere."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Self

from rich.console import Group
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from evofront.cli.terminal import duration, err, plain, say
from evofront.errors import counted

if TYPE_CHECKING:
    from evofront.search.forecast import Progress

FIRST_LINE_SECONDS = 2.0
LAST_LINE_SECONDS = 30.0


def _overall(progress: "Progress") -> str:
    left = (
        "" if progress.seconds_left is None else f", about {duration(progress.seconds_left)} left"
    )
    return (
        f"{progress.share:.0%}: {counted(progress.evaluations, 'evaluation')}, "
        f"{progress.searches_done}/{progress.searches} searches"
        + (left if progress.current else "")
    )


def _current(progress: "Progress") -> str:
    key = progress.current
    if key is None:
        return ""
    name = plain(f"{key.dataset} {key.workload} {key.optimizer or 'default model'} seed {key.seed}")
    return f"{name}: {progress.front}" if progress.front else name


class Display:
    """An observer of a run."""

    def __init__(self, worded: Callable[[object], str] = str) -> None:
        self._worded = worded
        self.folder: Path | None = None
        self._live = Live(console=err, transient=True, auto_refresh=False, redirect_stdout=False)
        self._began = time.monotonic()
        self._next_line = 0.0

    def __enter__(self) -> Self:
        if err.is_terminal:
            self._live.start()
            self._live.update(Text("reading the data"), refresh=True)
        return self

    def __exit__(self, *_: object) -> None:
        self._live.stop()

    def note(self, message: str) -> None:
        say(self._worded(message))

    def opened(self, folder: Path) -> None:
        self.folder = folder

    def update(self, progress: "Progress") -> None:
        elapsed = time.monotonic() - self._began
        if err.is_terminal:
            top = Table.grid(padding=(0, 1))
            top.add_row(ProgressBar(1, progress.share, width=16), Text(_overall(progress)))
            below = Text(f"{_current(progress)} ({progress.backend})", "dim")
            self._live.update(Group(top, below), refresh=True)
        elif elapsed >= self._next_line or progress.current is None:
            say(
                " | ".join(
                    filter(
                        None,
                        [
                            f"[{duration(elapsed)}] {_overall(progress)}",
                            _current(progress),
                            progress.backend * (progress.workers > 1),
                        ],
                    )
                )
            )
            self._next_line = elapsed + min(max(elapsed / 4, FIRST_LINE_SECONDS), LAST_LINE_SECONDS)
