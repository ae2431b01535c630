"""A client that owes nothing to cgbench: poisson.py PORT RATE SECONDS [redis] prints the p99 in ms, from each planned arrival."""
import asyncio
import random
import re
import sys
import time

PORT, RATE, SECONDS = int(sys.argv[1]), float(sys.argv[2]), float(sys.argv[3])


async def get(reader, writer):
    writer.write(b"GET / HTTP/1.1\r\nHost: here\r\n\r\n")
    head = await reader.readuntil(b"\r\n\r\n")
    await reader.readexactly(int(re.search(rb"(?i)content-length: *(\d+)", head)[1]))


async def count(reader, writer):
    writer.write(b"INCR hits\r\n")
    await reader.readline()


async def ask(idle, planned):
    connection = await idle.get()
    try:
        await (count if "redis" in sys.argv else get)(*connection)
    except (ConnectionError, asyncio.IncompleteReadError):  # the server has closed an idle or a much used connection
        idle.put_nowait(await asyncio.open_connection("127.0.0.1", PORT))
        return await ask(idle, planned)
    idle.put_nowait(connection)
    return 1000 * (time.monotonic() - planned)


async def main():
    idle, asked = asyncio.Queue(), []
    for _ in range(32):
        idle.put_nowait(await asyncio.open_connection("127.0.0.1", PORT))
    planned = time.monotonic() + 0.5  # until clients that started with this one are up too
    for _ in range(round(RATE * SECONDS)):
        planned += random.expovariate(RATE)
        await asyncio.sleep(planned - time.monotonic())
        asked.append((asyncio.create_task(ask(idle, planned)), planned))
    await asyncio.wait([task for task, _ in asked], timeout=1)  # what is still unanswered counts with its age
    latencies = sorted(task.result() if task.done() else 1000 * (time.monotonic() - planned) for task, planned in asked)
    print(round(latencies[int(0.99 * len(latencies))], 1))


asyncio.run(main())
