#!/usr/bin/env python3
"""Open-loop load on a local port: load.py PORT RATE SECONDS > requests.csv

Each request starts on time, whether or not the earlier ones have been answered.
"""

import asyncio
import sys
import time
from datetime import UTC, datetime

TIMEOUT = 20


async def request(port: int) -> str:
    start = time.time()
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    writer.write(b"GET /item HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n")
    response = await asyncio.wait_for(reader.read(), TIMEOUT)
    millis = (time.time() - start) * 1000
    writer.close()
    if not response.startswith(b"HTTP/1.1 200"):
        raise RuntimeError(f"the service answered {response[:40]!r}")
    return f"{datetime.fromtimestamp(start, UTC):%FT%T.%fZ},{millis:.3f}"


async def main(port: int, rate: int, seconds: int) -> None:
    began, requests = time.time(), []
    for number in range(rate * seconds):
        await asyncio.sleep(began + number / rate - time.time())
        requests.append(asyncio.create_task(request(port)))
    print("start,duration_ms", *await asyncio.gather(*requests), sep="\n")


if __name__ == "__main__":
    asyncio.run(main(*map(int, sys.argv[1:])))
