name: peer-announces-a-name
duration: 20s
cluster: {replicas: 1}
sentinel: {down-after-milliseconds: 2000, quorum: 1}
dns: {}
steps:
  - {at: 1s, command: SENTINEL CONFIG SET resolve-hostnames no, node: s1}
  - {at: 6s, command: SENTINEL CKQUORUM mymaster, node: s1}
  - {at: 7s, partition: [[s1, r1], [others]]}
