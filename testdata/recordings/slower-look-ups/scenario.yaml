name: slower-look-ups
duration: 40s
cluster: {clients: 1}
sentinel: {down-after-milliseconds: 5000}
dns: {}
steps:
  - {at: 1s, dns: {lookup-time: 180ms}}
  - {at: 10s, crash: m1}
