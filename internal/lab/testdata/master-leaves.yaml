description: The run ends with no master, so its nodes are started again and asked what they hold.
duration: 4s
cluster: {clients: 1}
dns: {}
steps:
  - {at: 2s, leave: m1}
expect:
  no-master: {min: 1900ms, max: 2s}
