# Two processes of the application share a lock. The test draws the steps.
duration: 60s
cluster: {replicas: 2, sentinels: 3, clients: [app1, app2]}
sentinel: {down-after-milliseconds: 5000, failover-timeout: 20000}
