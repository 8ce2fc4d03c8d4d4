"""The list and a trend, in a store of 20,000 labelled traces."""

import gzip
import statistics
import tempfile
import time
from collections.abc import Iterator
from functools import partial

from .figures import Figure, seconds
from .inputs import ROOT, Inputs
from .processes import listening, timed

TRACES = 20_000
SERVICES = 40
# Longer than a server believes its last listing, so that each request pays for a new one.
BREAK = 2.1


def listing(inputs: Inputs) -> Iterator[Figure]:
    log = gzip.decompress((ROOT / "testdata/v8/node6-plain.log.gz").read_bytes())
    with tempfile.TemporaryDirectory(dir=inputs.folder) as store:
        serve = partial(
            listening, inputs.mmuscope, "serve", "--listen", "127.0.0.1:0", "--store", store
        )
        with serve() as server, server.connect() as connection:
            for build in range(TRACES):
                labels = f"label=service=s{build % SERVICES}&label=build={build}"
                connection.request("POST", f"/api/traces?{labels}", log + b"build %d\n" % build)
                response = connection.getresponse()
                body = response.read()
                if response.status != 201:
                    raise RuntimeError(f"an upload was answered {response.status}: {body!r}")

        with serve() as server:

            def fresh(path: str) -> float:
                time.sleep(BREAK)
                return timed(partial(server.get, path))

            first = timed(partial(server.get, "/"))
            work = f"{TRACES:,} traces"
            yield Figure(f"{work}, the list after a restart", seconds(first), first, 3, " s")
            for name, path in [
                ("the list for a label", "/?label=service=s7"),
                (f"the trend of {TRACES // SERVICES}", "/trend?label=service=s7"),
            ]:
                taken = statistics.median(fresh(path) for _ in range(3))
                yield Figure(f"{work}, {name}", seconds(taken), taken, 0.5, " s")
