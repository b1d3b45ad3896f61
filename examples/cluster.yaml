# The cluster of the Python, Java and Node tests. They apply their own steps. Its timers are short, as they run on real time.
duration: 60s
cluster: {replicas: 2, sentinels: 3, clients: [app]}
sentinel: {down-after-milliseconds: 1500, failover-timeout: 3000}
expect:
  failovers: 1
