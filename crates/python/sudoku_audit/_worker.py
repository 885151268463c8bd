"""Runs an audit of files in a process of its own.

On Unix, closing any descriptor of a file drops every lock that the process holds on it. If the caller had an
input open in SQLite, another process would then take it for gone, and delete its log with rows that it has
committed. Whether a file is a database shows only by opening it, so no input is opened in the caller's process.
"""

import contextlib
import os
import pickle
import re
import select
import signal
import socket
import sys

from . import _native

Keywords = list[tuple[str, bool | list[str]]]

# The worker imports nothing but this package and the standard library, and never from the current folder.
_START = "import sys; sys.path[:] = [*filter(None, sys.path), sys.argv[1]]; import sudoku_audit._worker as w; w.serve()"


def run(command: str, keywords: Keywords) -> str:
    """The result of a command, such as `check` or `index add`, as JSON."""
    # Windows locks a handle, not a process, and a frozen program has no interpreter to start.
    if os.name != "posix" or getattr(sys, "frozen", False) or not sys.executable:
        return _native.run_command(command, keywords)
    import subprocess

    ours, theirs = socket.socketpair()
    with ours, ours.makefile("rwb") as channel:
        with theirs:
            home = os.path.dirname(os.path.dirname(__file__))
            args = [sys.executable, "-S", "-c", _START, home, str(theirs.fileno())]
            worker = subprocess.Popen(args, pass_fds=[theirs.fileno(), *_descriptors(keywords)])
        try:
            pickle.dump((command, keywords), channel)
            channel.flush()
            # Polars has Ctrl-C restart a read. A poll is never restarted.
            poll = select.poll()
            poll.register(ours, select.POLLIN)
            poll.poll()
            reply = channel.read()
        except BaseException:
            worker.send_signal(signal.SIGINT)
            raise
        finally:
            worker.wait()
    if not reply:
        raise RuntimeError(f"the audit's process ended with status {worker.returncode}")
    result: str | Exception = pickle.loads(reply)
    if isinstance(result, Exception):
        raise result
    return result


def _descriptors(keywords: Keywords) -> set[int]:
    """The open descriptors that paths such as /dev/fd/7 name."""
    texts = (text for _, value in keywords if isinstance(value, list) for text in value)
    matches = (re.search(r"/(?:dev|proc/self)/fd/(\d+)$", text) for text in texts)
    return {int(match[1]) for match in matches if match and os.path.exists(match[0])}


def serve() -> None:
    """Answers one request, on the socket whose descriptor is the last argument."""
    # The caller may ignore Ctrl-C, and must still be able to stop this process.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with contextlib.suppress(KeyboardInterrupt), socket.socket(fileno=int(sys.argv[-1])) as connection:
        result: str | Exception
        try:
            result = _native.run_command(*pickle.load(connection.makefile("rb")))
        except (ValueError, RuntimeError) as error:
            result = error
        connection.sendall(pickle.dumps(result))
