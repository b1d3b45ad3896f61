import java.util.LinkedHashSet;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.JedisClientConfig;
import redis.clients.jedis.JedisSentinelPool;

@SuppressWarnings("deprecation") // JedisSentinelPool is what most applications have
final class JedisLibrary implements Library {
  private final Settings settings;
  private JedisSentinelPool pool;

  JedisLibrary(Settings settings) {
    this.settings = settings;
  }

  private JedisClientConfig config(String user, String password, Integer timeout) {
    var config = DefaultJedisClientConfig.builder().user(user).password(password);
    if (timeout != null) {
      config.socketTimeoutMillis(timeout);
    }
    if (settings.connectTimeout() != null) {
      config.connectionTimeoutMillis(settings.connectTimeout());
    }
    return config.build();
  }

  private JedisSentinelPool open() {
    var sentinels = new LinkedHashSet<>(settings.sentinels().stream().map(HostAndPort::from).toList());
    Integer sentinelTimeout = settings.sentinelTimeout() != null ? settings.sentinelTimeout() : settings.timeout();
    return new JedisSentinelPool(settings.group(), sentinels,
        config(settings.username(), settings.password(), settings.timeout()),
        config(settings.sentinelUsername(), settings.sentinelPassword(), sentinelTimeout));
  }

  @Override
  public long write(String key, String value) {
    if (pool == null) {
      pool = open();
    }
    try (Jedis jedis = pool.getResource()) {
      jedis.set(key, value);
      return settings.waitReplicas() > 0 ? jedis.waitReplicas(settings.waitReplicas(), settings.waitTimeout()) : 0;
    }
  }

  @Override
  public void close() {
    if (pool != null) {
      pool.close();
      pool = null;
    }
  }
}
