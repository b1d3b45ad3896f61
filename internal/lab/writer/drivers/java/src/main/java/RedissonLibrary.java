import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.redisson.Redisson;
import org.redisson.api.BatchOptions;
import org.redisson.api.RedissonClient;
import org.redisson.client.codec.StringCodec;
import org.redisson.config.Config;
import org.redisson.config.EqualJitterDelay;

final class RedissonLibrary implements Library {
  private final Settings settings;
  // Made once, so that starting threads is no part of the first write.
  private final EventLoopGroup threads = new MultiThreadIoEventLoopGroup(2, NioIoHandler.newFactory());
  private RedissonClient redisson;

  RedissonLibrary(Settings settings) {
    this.settings = settings;
  }

  private RedissonClient open() {
    var config = new Config().setCodec(StringCodec.INSTANCE).setEventLoopGroup(threads)
        .setUsername(settings.username()).setPassword(settings.password());
    // By default it refuses to start with a single sentinel.
    var servers = config.useSentinelServers().setMasterName(settings.group()).setCheckSentinelsList(false)
        .setSentinelUsername(settings.sentinelUsername()).setSentinelPassword(settings.sentinelPassword());
    settings.sentinels().forEach(address -> servers.addSentinelAddress("redis://" + address));
    if (settings.timeout() != null) {
      servers.setTimeout(Settings.orLongest(settings.timeout()));
    }
    if (settings.connectTimeout() != null) {
      servers.setConnectTimeout(Settings.orLongest(settings.connectTimeout()));
    }
    if (settings.retries() != null) {
      servers.setRetryAttempts(settings.retries());
    }
    if (settings.backoff() != null) {
      servers.setRetryDelay(new EqualJitterDelay(Duration.ofMillis(settings.backoff()), Duration.ofMillis(settings.maxBackoff())));
    }
    if (settings.askEvery() != null) {
      servers.setScanInterval(Settings.orLongest(settings.askEvery()));
    }
    return Redisson.create(config);
  }

  @Override
  public long write(String key, String value) {
    if (redisson == null) {
      redisson = open();
    }
    if (settings.waitReplicas() == 0) {
      redisson.getBucket(key).set(value);
      return 0;
    }
    var batch = redisson.createBatch(BatchOptions.defaults().sync(settings.waitReplicas(), Duration.ofMillis(settings.waitTimeout())));
    batch.getBucket(key).setAsync(value);
    return batch.execute().getSyncedSlaves();
  }

  @Override
  public void close() {
    if (redisson != null) {
      redisson.shutdown(0, 1, TimeUnit.SECONDS);
      redisson = null;
    }
  }
}
