name: failing-look-ups
duration: 40s
cluster: {clients: 1}
sentinel: {down-after-milliseconds: 5000}
dns: {failure-time: 400ms}
steps:
  - {at: 5s, leave: m1}
