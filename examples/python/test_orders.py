"""Run with: sentsim serve ../cluster.yaml -- pytest"""

import os

from redis import Redis, Sentinel


def save_order(master: Redis, order: str) -> bool:
    """The code under test. It confirms an order only once a replica has it too."""
    _, copies = master.pipeline(transaction=False).sadd("orders", order).wait(1, 500).execute()
    return copies >= 1


def address(text: str) -> tuple[str, int]:
    host, port = text.split(":")
    return host, int(port)


def test_only_confirmed_orders_outlive_a_partition() -> None:
    sentinels = Sentinel([address(text) for text in os.environ["SENTSIM_SENTINELS"].split(",")])
    master = sentinels.master_for(os.environ["SENTSIM_GROUP"], decode_responses=True)
    control = Redis(*address(os.environ["SENTSIM_CONTROL"]), socket_timeout=None)

    assert save_order(master, "before")

    control.execute_command("SENTSIM", "STEP", "partition: [[current-master, app], [others]]")
    assert not save_order(master, "during")  # though the old master takes the write

    control.execute_command("SENTSIM", "WAIT", "event: +switch-master, count: 3")
    control.execute_command("SENTSIM", "STEP", "crash: m1")
    control.execute_command("SENTSIM", "STEP", "heal: all")
    master.connection_pool.disconnect()

    assert save_order(master, "after")
    assert master.smembers("orders") == {"before", "after"}
