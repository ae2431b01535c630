"""A client that owes nothing to cgbench: poisson.py PORT RATE SECONDS [redis] prints the p99 in ms, from each planned arrival."""
import asyncio
import random
import re
import sys
import time

PORT, RATE, SECONDS = int(sys.argv[1]), float(sys.argv[2]), float(sys.argv[3])


async def get(reader, writer):
    """Returns whether the connection stays open."""
    writer.write(b"GET / HTTP/1.1\r\nHost: here\r\n\r\n")
    head = await reader.readuntil(b"\r\n\r\n")
    await reader.readexactly(int(re.search(rb"(?i)content-length: *(\d+)", head)[1]))
    return b"connection: close" not in head.lower()


async def count(reader, writer):
    writer.write(b"INCR hits\r\n")
    return await reader.readline()


async def ask(idle, planned):
    connection = await idle.get()
    if not await (count if "redis" in sys.argv else get)(*connection):
        connection[1].close()
        connection = await asyncio.open_connection("127.0.0.1", PORT)
    idle.put_nowait(connection)
    return 1000 * (time.monotonic() - planned)


async def main():
    idle, asked = asyncio.Queue(), []
    for _ in range(32):
        idle.put_nowait(await asyncio.open_connection("127.0.0.1", PORT))
    planned = time.monotonic()
    for _ in range(round(RATE * SECONDS)):
        planned += random.expovariate(RATE)
        await asyncio.sleep(planned - time.monotonic())
        asked.append(asyncio.create_task(ask(idle, planned)))
    latencies = sorted(await asyncio.gather(*asked))
    print(round(latencies[int(0.99 * len(latencies))], 1))


asyncio.run(main())
