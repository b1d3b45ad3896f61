x-replica: &replica
  image: bitnami/redis:7.4
  restart: unless-stopped
services:
  db:
    image: redis:7
    command: --requirepass ${SENTSIM_TEST_PASSWORD:-hunter2} --masterauth hunter2 --appendonly yes
  copy:
    <<: *replica
    deploy: {replicas: 2}
    environment: {REDIS_REPLICATION_MODE: slave, REDIS_MASTER_HOST: db, REDIS_PASSWORD: hunter2, REDIS_MASTER_PASSWORD: hunter2}
  watcher:
    image: redis:7
    deploy: {replicas: 3}
    configs: [sentinel.conf]
    command: sh -c 'cp /sentinel.conf s.conf && echo "sentinel auth-pass cache hunter2" >> s.conf && redis-sentinel s.conf'
  web:
    image: nginx
configs:
  sentinel.conf:
    content: |
      sentinel resolve-hostnames yes
      sentinel monitor cache db 6379 2
      sentinel down-after-milliseconds cache 5000
