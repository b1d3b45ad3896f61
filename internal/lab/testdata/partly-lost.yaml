description: The master dies with a second of writes that no replica has, and no sentinel is left.
duration: 4s
cluster: {clients: 1}
steps:
  - {at: 2s, partition: [[m1], [r1, r2]]}
  - {at: 3s, crash: [m1, all-sentinels]}
expect: {lost-writes: {min: 8, max: 12}, unserved-writes: {min: 17, max: 22}}
