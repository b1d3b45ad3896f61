name: jammed-link
description: A master falls silent while the sentinels' links to it are full of commands.
duration: 120s
steps:
  - {at: 1s, network: {latency: 4s}}
  - {at: 1s, command: CLIENT PAUSE 60000 WRITE, node: m1}
  - {at: 20s, network: {latency: 200us}}
  - {at: 40s, power-off: m1}
