start: cold
duration: 2s
cluster: {replicas: 0, sentinels: 1}
