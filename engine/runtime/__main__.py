"""The engine's process. `engine.client` starts it as the leader of a process group, which ends with it."""

import atexit
import os
import signal
import sys


def end_family() -> None:
    os.killpg(os.getpid(), signal.SIGKILL)


def main() -> None:
    requests, events, jobs, warm = map(int, sys.argv[1:])
    # Registered first, so it runs last: after multiprocessing has removed its socket and semaphores.
    atexit.register(end_family)
    for descriptor in (requests, events):
        os.set_inheritable(descriptor, False)

    from engine.runtime.workers import Workers

    workers = Workers(jobs)
    if warm:
        workers.warm_up()

    import asyncio

    from engine.runtime.server import Server

    asyncio.run(Server(os.fdopen(requests, "rb"), os.fdopen(events, "wb"), workers).serve(end_family))


if __name__ == "__main__":
    main()
