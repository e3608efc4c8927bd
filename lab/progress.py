"""Progress on standard error, for work that takes long enough to wonder about."""

import shutil
import sys
import threading
from typing import Self

from engine.printable import printable
from engine.protocol import Progress
from screens.wording import SLOW_SECONDS, first_estimate


class ProgressLine:
    """One line that is redrawn on a terminal; elsewhere a new line now and then."""

    def __init__(self) -> None:
        self._live = sys.stderr.isatty()
        self._text = self._shown = ""
        self._ended = threading.Event()
        self._drawing = threading.Thread(target=self._draw, daemon=True)

    def show(self, progress: Progress) -> None:
        count = f" {progress.done}/{progress.total}" if progress.total else ""
        left = f", about {progress.seconds_left:,.0f} s left" if progress.seconds_left >= SLOW_SECONDS else ""
        estimate = f"; {first_estimate(progress.partial)}" if getattr(progress.partial, "estimate", False) else ""
        self._text = printable(progress.activity) + count + left + estimate

    def __enter__(self) -> Self:
        self._drawing.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._ended.set()
        self._drawing.join()
        if self._live and self._shown:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)

    def _draw(self) -> None:
        while not self._ended.wait(0.2 if self._live else 1.5):
            if self._text != self._shown:
                self._shown = self._text
                line = (
                    f"\r\x1b[K{self._shown[: shutil.get_terminal_size().columns - 2]}…"
                    if self._live
                    else f"{self._shown}…\n"
                )
                print(line, end="", file=sys.stderr, flush=True)
