"""Writes through redis-py. driver.go, two folders up, describes the protocol."""

import json
import sys
from typing import TypedDict

from redis import Redis, RedisError
from redis.backoff import FullJitterBackoff
from redis.retry import Retry
from redis.sentinel import Sentinel


class Settings(TypedDict, total=False):
    sentinels: list[str]
    group: str
    username: str
    password: str
    sentinelUsername: str
    sentinelPassword: str
    timeout: int
    sentinelTimeout: int
    connectTimeout: int
    sentinelRetries: int
    waitReplicas: int
    waitTimeout: int


def timeouts(reply: int | None, connect: int | None) -> dict[str, float | None]:
    given = {"socket_timeout": reply, "socket_connect_timeout": connect}
    return {name: ms / 1000 or None for name, ms in given.items() if ms is not None}


def connect(s: Settings) -> Redis:
    for_sentinels: dict[str, object] = {
        "username": s.get("sentinelUsername"),
        "password": s.get("sentinelPassword"),
        **timeouts(s.get("sentinelTimeout", s.get("timeout")), s.get("connectTimeout")),
    }
    if "sentinelRetries" in s:
        for_sentinels["retry"] = Retry(FullJitterBackoff(cap=1, base=0.01), s["sentinelRetries"])
    for_master: dict[str, object] = {
        "username": s.get("username"),
        "password": s.get("password"),
        **timeouts(s.get("timeout"), s.get("connectTimeout")),
    }
    addresses = [(host, int(port)) for host, port in (address.rsplit(":", 1) for address in s["sentinels"])]
    return Sentinel(addresses, sentinel_kwargs=for_sentinels, **for_master).master_for(s["group"])


def write(master: Redis, s: Settings, key: str, value: str) -> None:
    if "waitReplicas" not in s:
        master.set(key, value)
        return
    pipe = master.pipeline(transaction=False)
    pipe.set(key, value)
    pipe.wait(s["waitReplicas"], s["waitTimeout"])
    if pipe.execute()[1] < s["waitReplicas"]:
        raise RedisError("too few replicas have the write")


def main() -> None:
    settings: Settings = json.loads(sys.stdin.readline())
    master: Redis | None = None
    print("ok", flush=True)
    for line in sys.stdin:
        key, _, value = line.rstrip("\n").partition(" ")
        try:
            if key != "close":
                master = master or connect(settings)
                write(master, settings, key, value)
            elif master:
                master.close()
                master = None
            print("ok", flush=True)
        except RedisError as error:
            print(repr(error), flush=True)


main()
