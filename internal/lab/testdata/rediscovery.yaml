# A sentinel that has lost its peers finds each again at that peer's next hello.
duration: 20s
cluster: {sentinels: 5}
steps:
  - {at: 1s, every: 2200ms, times: 8, command: SENTINEL RESET mymaster, node: s1}
