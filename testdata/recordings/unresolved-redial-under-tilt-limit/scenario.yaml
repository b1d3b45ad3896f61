name: unresolved-redial-under-tilt-limit
duration: 25s
cluster: {replicas: 1, sentinels: 1}
sentinel: {quorum: 1, down-after-milliseconds: 2000}
dns: {failure-time: 350ms}
steps:
  - {at: 1s, leave: m1}
