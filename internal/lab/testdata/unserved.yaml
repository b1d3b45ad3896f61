description: The master dies with a second of writes that only its append-only file holds.
duration: 4s
cluster: {clients: 1}
redis: {appendonly: yes}
steps:
  - {at: 2s, partition: [[m1], [r1, r2]]}
  - {at: 3s, crash: m1}
expect: {lost-writes: 0, unserved-writes: {min: 27, max: 31}}
