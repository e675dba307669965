"""Serves a Python class to ranklab, by the protocol of docs/method-protocol.md."""

from __future__ import annotations

import faulthandler
import json
import os
import shutil
import signal
import sys
import threading
import time
import traceback
from typing import Any

from ranklab_sources import Refusal, Sources

HERE = os.path.dirname(os.path.abspath(__file__))


class Channel:
    """Takes standard input and output for the protocol, out of the method's reach.

    What the method prints, even from C, then goes to standard error, which is the log.
    """

    def __init__(self) -> None:
        self.requests = os.fdopen(os.dup(0), "rb")
        self.replies = os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        self.lock = threading.Lock()
        self.request_id = ""

    def send(self, **message: Any) -> None:
        line = json.dumps({"reply_to": self.request_id, **message}, allow_nan=False)
        with self.lock:
            self.replies.write(line.encode() + b"\n")
            self.replies.flush()


def own_frames(stack: traceback.StackSummary, sources: Sources) -> list[traceback.FrameSummary]:
    """Returns the frames of the user's files, or without any the innermost of a package."""
    own = [frame for frame in stack if frame.filename in sources.read]
    return own or [frame for frame in stack if not frame.filename.startswith((HERE, "<"))][-1:]


def place(frame: traceback.FrameSummary) -> str:
    return f"{os.path.basename(frame.filename)}, line {frame.lineno}, in {frame.name}"


def explain(error: BaseException, sources: Sources) -> str:
    """Words an exception: one line that stands alone, and then the user's part of the traceback."""
    if isinstance(error, Refusal):
        return str(error)
    frames = own_frames(traceback.extract_tb(error.__traceback__), sources)
    lines = "".join(traceback.format_list(frames))
    first, _, rest = str(error).strip().partition("\n")
    summary = type(error).__name__ + (f": {first}" if first else "")
    if isinstance(error, SyntaxError):
        lines += "".join(traceback.format_exception_only(type(error), error)[:-1])
    elif frames:
        summary += f" ({place(frames[-1])})"
    if isinstance(error, ModuleNotFoundError):
        summary += f": install it for {sys.executable}, or set RANKLAB_PYTHON to a Python that has it"
    elif isinstance(error, SystemExit):
        summary += ": a method must return, not exit"
    return "\n".join(part for part in (summary, lines.rstrip(), rest) if part)


def watch(channel: Channel, sources: Sources, busy: threading.Event) -> None:
    """Says where a long call is, and ends the process if ranklab is killed meanwhile."""
    parent, main = os.getppid(), threading.main_thread().ident or 0
    while True:
        time.sleep(0.25)
        if os.getppid() != parent:
            leave()
        if busy.is_set():
            frames = own_frames(traceback.extract_stack(sys._current_frames()[main]), sources)
            if frames:
                try:
                    channel.send(at=place(frames[-1]))
                except OSError:
                    leave()


def leave() -> None:
    """Removes the folder that ranklab made for this process, and ends it and its children."""
    shutil.rmtree(os.path.dirname(HERE), ignore_errors=True)
    if sys.platform != "win32":
        os.killpg(0, signal.SIGKILL)
    os._exit(0)


def main() -> None:
    channel, sources, busy = Channel(), Sources(), threading.Event()
    faulthandler.enable(all_threads=False)
    threading.Thread(target=watch, args=(channel, sources, busy), daemon=True).start()
    server = None
    for line in channel.requests:
        request = json.loads(line)
        channel.request_id = request["id"]
        busy.set()
        try:
            if server is None:
                from ranklab_server import Server  # here, so that a missing NumPy is explained too

                server = Server(sources, channel.send)
            reply = {"result": getattr(server, request["op"])(request)}
        except BaseException as error:
            reply = {"error": explain(error, sources), "files": list(sources.read)}
        busy.clear()
        channel.send(**reply)
    leave()


if __name__ == "__main__":
    main()
