"""An HTTP client that owes nothing to cgbench: poisson.py PORT RATE SECONDS prints the p99 in ms, from each planned arrival."""
import asyncio
import random
import re
import sys
import time


async def ask(idle, planned):
    reader, writer = await idle.get()
    writer.write(b"GET / HTTP/1.1\r\nHost: here\r\n\r\n")
    head = await reader.readuntil(b"\r\n\r\n")
    await reader.readexactly(int(re.search(rb"(?i)content-length: *(\d+)", head)[1]))
    if b"connection: close" in head.lower():
        writer.close()
        reader, writer = await asyncio.open_connection("127.0.0.1", int(sys.argv[1]))
    idle.put_nowait((reader, writer))
    return 1000 * (time.monotonic() - planned)


async def main(port, rate, seconds):
    idle, asked = asyncio.Queue(), []
    for _ in range(32):
        idle.put_nowait(await asyncio.open_connection("127.0.0.1", int(port)))
    planned = time.monotonic()
    for _ in range(round(rate * seconds)):
        planned += random.expovariate(rate)
        await asyncio.sleep(planned - time.monotonic())
        asked.append(asyncio.create_task(ask(idle, planned)))
    latencies = sorted(await asyncio.gather(*asked))
    print(latencies[int(0.99 * len(latencies))])


asyncio.run(main(*map(float, sys.argv[1:])))
