"""Passes the reports and messages of a run to its callbacks, its progress bar and the log, on the calling thread."""

import logging
import sys
import time
from typing import Any

from . import _core
from ._errors import warn
from ._options import Options
from ._reports import Progress, step_reports

_QUIET_SECONDS = 0.5  # a shorter run shows no bar


class Reporter:
    def __init__(self, watch: _core.Watch, options: Options, advice: str | None) -> None:
        """`advice` is given in a warning, once, if the sum grows as if it would not fit."""
        self._advice = advice
        self._watch = watch
        self._options = options
        self._began = time.monotonic()
        self._bar: Any = None

    def poll(self) -> None:
        progress, steps, log = self._watch.take_news()
        for line in log:
            if line.startswith("warning: "):
                warn(line.removeprefix("warning: "))
            else:
                logging.getLogger("coset").info(line)
        if on_step := self._options.get("on_step"):
            for step in step_reports(steps):
                on_step(step)
        if progress is None:
            return
        if self._advice and progress.may_outgrow_memory():
            advice, self._advice = self._advice, None
            size = f"{progress.terms:,} terms after {progress.fraction:.0%} of the gates"
            warn(f"the sum has {size}, and may outgrow the memory. {advice}")
        if on_progress := self._options.get("on_progress"):
            on_progress(Progress(progress.steps_done, progress.fraction, progress.terms))
        if time.monotonic() - self._began > _QUIET_SECONDS and self._wants_bar():
            self._draw(progress)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()

    def _wants_bar(self) -> bool:
        wanted = self._options.get("progress")
        if wanted is not None:
            return wanted
        return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())

    def _draw(self, progress: _core.Progress) -> None:
        if self._bar is None:
            from tqdm import tqdm

            self._bar = tqdm(total=1, leave=False, bar_format="{percentage:3.0f}%|{bar}| {elapsed}{postfix}")
        self._bar.n = min(progress.fraction, 1)
        self._bar.set_postfix_str(f"{progress.terms:,} terms")
