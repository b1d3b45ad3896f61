name: meeting-with-look-ups
duration: 8s
cluster: {replicas: 0, sentinels: 2}
sentinel: {quorum: 1}
dns: {lookup-time: 200ms}
steps:
  - {at: 1s, join: s2}
