"""What it costs to follow a large log, and how soon a new line shows."""

import json
import os
import re
import shutil
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from .figures import Figure, seconds
from .inputs import ROOT, Inputs
from .processes import Server, serving, timed

WRITE_BYTES = 20_000
HELD_BACK = 1_000 * WRITE_BYTES
INTERVAL = 0.5
LEAST_SECONDS = 20


def share_of_a_core(server: Server, write: Callable[[], object], user: Callable[[], None]) -> float:
    """The server's CPU time while the log grows, for as long as `user` runs."""
    before, began = server.cpu_seconds(), time.perf_counter()
    with ThreadPoolExecutor() as pool:
        using = pool.submit(user)
        while not using.done():
            write()
            time.sleep(INTERVAL)
        using.result()
    return (server.cpu_seconds() - before) / (time.perf_counter() - began)


def watch(server: Server, page: str, rounds: list[float]) -> None:
    """Refreshes a page as its script does, and notes the seconds from each redraw to the next."""
    script = (ROOT / "static/follow.js").read_text()
    poll, quick, factor = (
        int(re.findall(rf"{name} = (\d+)", script)[0])
        for name in ["POLL_MILLIS", "QUICK_MILLIS", "WAIT_PER_REFRESH"]
    )
    end = time.perf_counter() + LEAST_SECONDS
    while time.perf_counter() < end:
        taken = sum(timed(partial(server.get, path)) for path in [f"/api{page}", page])
        wait = max(poll / 1000, factor * (taken - quick / 1000))
        rounds.append(taken + wait)
        time.sleep(wait)


def follow(inputs: Inputs) -> Iterator[Figure]:
    path = inputs.folder / "followed.log"
    shutil.copyfile(inputs.g1_log(1000), path)
    with path.open("r+b", buffering=0) as log:
        start = log.seek(-HELD_BACK, os.SEEK_END)
        parts = iter([log.read(WRITE_BYTES) for _ in range(HELD_BACK // WRITE_BYTES)])
        log.truncate(log.seek(start))

        def write() -> None:
            log.write(next(parts))

        with serving(inputs.mmuscope, "--follow", path) as server:
            page = "/traces/" + json.loads(server.get("/api/traces"))["traces"][0]["id"]
            alone = share_of_a_core(server, write, partial(time.sleep, LEAST_SECONDS))
            rounds: list[float] = []
            watched = share_of_a_core(server, write, partial(watch, server, page, rounds))

            def pauses() -> int:
                return int(json.loads(server.get(f"/api{page}/pauses"))["count"])

            # An earlier write that is still unread would pass for the timed one.
            while json.loads(server.get(f"/api{page}"))["size_bytes"] < log.tell():
                time.sleep(INTERVAL)
            known = pauses()
            write()
            began = time.perf_counter()
            while pauses() == known and time.perf_counter() - began < 60:
                time.sleep(0.05)
            delay = time.perf_counter() - began
    path.unlink()
    work = "Following a G1 log of 1 GB"
    yield Figure(work, "two writes a second", alone, 0.1, " of a core")
    yield Figure(f"{work}, with its page open", "the same", watched, 0.1, " of a core")
    yield Figure(f"{work}, from a write to its answer", seconds(delay), delay, 2, " s")
    yield Figure(f"{work}, between redraws of its page", seconds(max(rounds)), max(rounds), 2, " s")
