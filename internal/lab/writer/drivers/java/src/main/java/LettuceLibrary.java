import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.SocketOptions;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.codec.StringCodec;
import io.lettuce.core.masterreplica.MasterReplica;
import io.lettuce.core.resource.ClientResources;
import io.lettuce.core.resource.Delay;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

final class LettuceLibrary implements Library {
  private final Settings settings;
  private final RedisClient client;
  private StatefulRedisConnection<String, String> connection;

  LettuceLibrary(Settings settings) {
    this.settings = settings;
    var resources = ClientResources.builder();
    if (settings.maxBackoff() != null) {
      resources.reconnectDelay(Delay.exponential(Duration.ZERO, Duration.ofMillis(settings.maxBackoff()), 2, TimeUnit.MILLISECONDS));
    }
    client = RedisClient.create(resources.build());
    if (settings.connectTimeout() != null) {
      var socket = SocketOptions.builder().connectTimeout(Duration.ofMillis(Settings.orLongest(settings.connectTimeout())));
      client.setOptions(ClientOptions.builder().socketOptions(socket.build()).build());
    }
  }

  private static RedisURI.Builder withLogin(RedisURI.Builder uri, String user, String password) {
    if (user != null) {
      return uri.withAuthentication(user, password == null ? "" : password);
    }
    return password == null ? uri : uri.withPassword(password);
  }

  private RedisURI uri() {
    var uri = withLogin(RedisURI.builder().withSentinelMasterId(settings.group()), settings.username(), settings.password());
    for (String address : settings.sentinels()) {
      var sentinel = RedisURI.builder(RedisURI.create("redis://" + address));
      uri.withSentinel(withLogin(sentinel, settings.sentinelUsername(), settings.sentinelPassword()).build());
    }
    if (settings.timeout() != null) {
      uri.withTimeout(Duration.ofMillis(Settings.orLongest(settings.timeout())));
    }
    return uri.build();
  }

  @Override
  public long write(String key, String value) {
    if (connection == null) {
      connection = settings.kind().equals("lettuce") ? client.connect(uri()) : MasterReplica.connect(client, StringCodec.UTF8, uri());
    }
    var commands = connection.sync();
    commands.set(key, value);
    return settings.waitReplicas() > 0 ? commands.waitForReplication(settings.waitReplicas(), settings.waitTimeout()) : 0;
  }

  @Override
  public void close() {
    if (connection != null) {
      connection.close();
      connection = null;
    }
  }
}
