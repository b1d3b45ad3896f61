name: cold-start
description: Every process starts at time 0, and they find each other.
start: cold
duration: 15s
cluster: {clients: 1}
sentinel: {down-after-milliseconds: 3000, failover-timeout: 10000}
