"""The engine's process. `engine.client` starts it as the leader of a process group, which ends with it."""

import atexit
import gc
import os
import signal
import sys
import threading

from engine.runtime.fork_server import start_fork_server

_NICENESS = 5  # the screen comes first
_OBJECTS_BETWEEN_COLLECTIONS = 100_000  # at the usual 700, collecting takes a tenth of the imports' time


def end_family() -> None:
    os.killpg(os.getpid(), signal.SIGKILL)


def main() -> None:
    (requests, events, jobs, warm), address = map(int, sys.argv[1:5]), sys.argv[5]
    # Registered first, so it runs last: after multiprocessing has removed its socket and semaphores.
    atexit.register(end_family)
    for descriptor in (requests, events):
        os.set_inheritable(descriptor, False)

    os.nice(_NICENESS)
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    if warm and not address:
        start_fork_server()

    import asyncio

    from engine.runtime.cluster import Cluster
    from engine.runtime.server import Server
    from engine.runtime.workers import Workers

    workers = Cluster(address, jobs) if address else Workers(jobs)
    if warm and not address:
        threading.Thread(target=workers.start, daemon=True).start()
    asyncio.run(Server(os.fdopen(requests, "rb"), os.fdopen(events, "wb"), workers).serve(end_family))


if __name__ == "__main__":
    main()
