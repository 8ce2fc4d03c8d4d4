"""A server with a month of a G1 log, a million pauses, and users who ask much of it."""

import os
import re
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import partial
from pathlib import Path

from .figures import Figure, as_long, memory, seconds
from .inputs import ROOT, Inputs
from .processes import Server, listening, timed

QUANTILES = "quantiles=0.95,0.99,0.999"

Serve = Callable[..., AbstractContextManager[Server]]


def cpu_timed(server: Server, work: Callable[[], object]) -> float:
    before = server.cpu_seconds()
    work()
    return server.cpu_seconds() - before


def reserved_bytes(server: Server) -> int:
    metrics = server.get("/metrics").decode()
    return int(re.findall(r"^mmuscope_memory_reserved_bytes (\d+)", metrics, re.MULTILINE)[0])


@contextmanager
def heavy_questions(server: Server, api: str, count: int) -> Iterator[None]:
    """Asks questions that take many seconds each, and hangs up when the block ends."""
    with ExitStack() as connections:
        for client in range(count):
            windows = ",".join(f"{2000 + client + 20 * index}ms" for index in range(1024))
            connection = connections.enter_context(server.connect())
            connection.request("GET", f"{api}/mmu?{QUANTILES}&windows={windows}")
        time.sleep(1)
        yield


def month(inputs: Inputs) -> Iterator[Figure]:
    log = inputs.printed("month.log", str(ROOT / "workloads/jvm/month_log.py"), "1000000")
    with tempfile.TemporaryDirectory(dir=inputs.folder) as store:
        serve = partial(
            listening, inputs.mmuscope, "serve", "--listen", "127.0.0.1:0", "--store", store
        )
        with serve() as server:
            began = time.perf_counter()
            api = server.upload(log)
            upload, upload_cpu = time.perf_counter() - began, server.cpu_seconds()
            yield memory("Uploading a month", server.peak_mebibytes(), 250)
            yield hang_up(server, api)
            yield from small_upload(server, api, upload)
        yield from pages(serve, api, upload_cpu)
        yield many_clients(serve, api)
        yield comparisons(serve, api, log, Path(store))


def hang_up(server: Server, api: str) -> Figure:
    with heavy_questions(server, api, 1):
        pass
    began = time.perf_counter()
    while reserved_bytes(server) > 0:
        time.sleep(0.002)
    taken = time.perf_counter() - began
    return Figure("A month, from a hang-up until its work stops", seconds(taken), taken, 0.5, " s")


def small_upload(server: Server, api: str, upload: float) -> Iterator[Figure]:
    for count in [4, 20]:
        with tempfile.NamedTemporaryFile() as file, heavy_questions(server, api, count):
            pause = "Pause Young (Normal) (G1 Evacuation Pause) 24M->4M(256M)"
            lines = (f"[{n}.000s][info][gc] GC({n}) {pause} {count}.000ms\n" for n in range(1, 78))
            Path(file.name).write_text("".join(lines))
            taken = timed(lambda: server.get(server.upload(Path(file.name)).removeprefix("/api")))
        work = (
            f"A 7 kB upload and its page beside {count} heavy questions, against the month's upload"
        )
        yield as_long(work, taken, upload, 0.25)


def pages(serve: Serve, api: str, upload_cpu: float) -> Iterator[Figure]:
    """Each is asked of a server that has loaded the month, and has computed nothing else."""
    page = api.removeprefix("/api")
    with serve() as server:
        sections = set(re.findall(r"section=([a-z-]+)", server.get(page).decode()))
    paths = {f"`{name}`": f"{page}?section={name}" for name in sorted(sections)}
    paths |= {"quantiles": f"{page}?{QUANTILES}", "the report": f"{api}/report.html"}
    costs, sizes = [], []
    for name, path in paths.items():
        with serve() as server:
            server.get(api)
            costs.append((cpu_timed(server, partial(server.get, path)), name))
            if path.startswith(page):
                sizes.append((len(server.get(path)), name))
    (cost, slowest), (size, largest) = max(costs), max(sizes)
    work = f"A month, CPU time of the slowest page ({slowest}) against the upload"
    yield as_long(work, cost, upload_cpu, 1)
    yield Figure("A month, the largest page", largest, size / 1e6, 1, " MB")


def many_clients(serve: Serve, api: str) -> Figure:
    def peak(clients: int) -> float:
        with serve("--cache", "100MB") as server, ThreadPoolExecutor(clients) as pool:
            paths = [f"{api}/mmu?from={n + 1}s&cpus={8 + n}" for n in range(clients)]
            list(pool.map(server.get, paths))
            return server.peak_mebibytes()

    one, twenty = peak(1), peak(20)
    work = "A month with `--cache 100MB`, 20 clients against one: memory"
    return Figure(work, f"{twenty:.0f} MiB against {one:.0f} MiB", twenty / one, 2, "× as much")


def comparisons(serve: Serve, api: str, log: Path, folder: Path) -> Figure:
    ids, copy = [api.rpartition("/")[2]], folder / "copy.log"
    shutil.copyfile(log, copy)
    with serve() as server:
        for _ in range(5):
            os.truncate(copy, copy.stat().st_size - 10_000)
            ids.append(server.upload(copy).rpartition("/")[2])
    sides = "&".join(f"side={id}" for id in ids)
    with serve("--memory", "3GiB") as server, ThreadPoolExecutor(5) as pool:
        paths = [f"/api/compare?{sides}&cpus={8 + n}" for n in range(5)]
        list(pool.map(server.get, paths))
        work = "Five comparisons of six months at once, with `--memory 3GiB`"
        return memory(work, server.peak_mebibytes(), 3072)
