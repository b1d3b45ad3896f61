apiVersion: v1
kind: Secret
metadata: {name: login}
data: {password: aHVudGVyMg==}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: cache}
data:
  sentinel.conf: |
    sentinel resolve-hostnames yes
    sentinel announce-hostnames yes
    sentinel down-after-milliseconds cache 5000
    sentinel failover-timeout cache 20000
  start.sh: |
    master=$(redis-cli -h cache -p 26379 sentinel get-master-addr-by-name cache | head -1)
    [ -n "$master" ] || master=cache-0.cache
    if [ "$1" = sentinel ]; then
      cp /config/sentinel.conf /tmp/s.conf
      echo "sentinel monitor cache $master 6379 2" >> /tmp/s.conf
      echo "sentinel auth-pass cache $PASSWORD" >> /tmp/s.conf
      echo "sentinel myid $(hostname | sha1sum | cut -c1-40)" >> /tmp/s.conf
      exec redis-sentinel /tmp/s.conf
    fi
    exec redis-server --appendonly yes --requirepass "$PASSWORD" --masterauth "$PASSWORD" --replicaof "$master" 6379
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: cache}
spec:
  serviceName: cache
  replicas: 3
  selector: {matchLabels: {app: cache}}
  template:
    metadata: {labels: {app: cache}}
    spec:
      # rules
      containers:
        - name: redis
          image: redis:7.2
          command: [sh, /config/start.sh, redis]
          env: &env [{name: PASSWORD, valueFrom: {secretKeyRef: {name: login, key: password}}}]
          livenessProbe: {exec: {command: [sh, -c, "redis-cli ping | grep PONG"]}, periodSeconds: 5}
          volumeMounts: [{name: config, mountPath: /config}, {name: data, mountPath: /data}]
          # hook of redis
        - name: sentinel
          image: redis:7.2
          command: [sh, /config/start.sh, sentinel]
          env: *env
          volumeMounts: [{name: config, mountPath: /config}]
          # hook of sentinel
      volumes:
        - {name: config, configMap: {name: cache}}
  volumeClaimTemplates: [{metadata: {name: data}}]
