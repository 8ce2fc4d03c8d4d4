"""What it costs to follow a large log, and how soon a new line shows."""

import json
import os
import shutil
import time
from collections.abc import Iterator

from .figures import Figure, seconds
from .inputs import Inputs
from .processes import serving

HELD_BACK = 1_000_000
WRITES = 40
INTERVAL = 0.5


def follow(inputs: Inputs) -> Iterator[Figure]:
    path = inputs.folder / "followed.log"
    shutil.copyfile(inputs.g1_log(1000), path)
    with path.open("r+b", buffering=0) as log:
        start = log.seek(-HELD_BACK, os.SEEK_END)
        rest = log.readall()
        log.truncate(log.seek(start))
        size = HELD_BACK // (WRITES + 1)
        with serving(inputs.mmuscope, "--follow", path) as server:
            trace = "/api/traces/" + json.loads(server.get("/api/traces"))["traces"][0]["id"]
            before, began = server.cpu_seconds(), time.perf_counter()
            for write in range(WRITES):
                log.write(rest[write * size : (write + 1) * size])
                time.sleep(INTERVAL)
            share = (server.cpu_seconds() - before) / (time.perf_counter() - began)

            def pauses() -> int:
                return int(json.loads(server.get(trace + "/pauses"))["count"])

            known = pauses()
            log.write(rest[WRITES * size :])
            began = time.perf_counter()
            while pauses() == known and time.perf_counter() - began < 60:
                time.sleep(0.05)
            delay = time.perf_counter() - began
    path.unlink()
    work = "Following a G1 log of 1 GB"
    yield Figure(work, "two writes a second, no page open", share, 0.1, " of a core")
    yield Figure(f"{work}, from a write to its answer", seconds(delay), delay, 2, " s")
