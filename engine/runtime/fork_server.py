"""The process that workers are forked from. The engine starts it before its own imports, so this has none."""

import multiprocessing.forkserver


def start_fork_server() -> None:
    """Returns at once; the server imports the libraries meanwhile."""
    multiprocessing.forkserver.set_forkserver_preload(["engine.runtime.preload"])
    multiprocessing.forkserver.ensure_running()
