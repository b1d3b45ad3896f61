# Found by sentsim fuzz as case 1 of seed 1, and shrunk.
name: fuzz-no-dual-master
description: Fails no-dual-master.
seed: 789834
duration: 32s
steps:
  - {at: 1s, crash: m1}
  - {at: 31s, restart: m1}
expect: {no-dual-master: true}
replay: {model: 1, digest: 196d1ac516d046a4}
