package example;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Arrays;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.RedisSentinelClient;
import redis.clients.jedis.UnifiedJedis;
import redis.clients.jedis.commands.ProtocolCommand;
import redis.clients.jedis.exceptions.JedisException;

/** Run with: sentsim serve ../cluster.yaml -- mvn test */
class PaymentTest {
  private static final ProtocolCommand SENTSIM = "SENTSIM"::getBytes;

  /** The code under test. It is safe to retry, as a payment has a field of its own. */
  static void pay(UnifiedJedis redis, String id, int cents) throws InterruptedException {
    while (true) {
      try {
        redis.hset("payments", id, Integer.toString(cents));
        return;
      } catch (JedisException noMasterYet) {
        Thread.sleep(100);
      }
    }
  }

  @Test
  @Timeout(60)
  void eachPaymentCountsOnceThroughAFrozenMaster() throws InterruptedException {
    Set<HostAndPort> sentinels =
        Arrays.stream(System.getenv("SENTSIM_SENTINELS").split(","))
            .map(HostAndPort::from)
            .collect(Collectors.toSet());
    String group = System.getenv("SENTSIM_GROUP");
    try (var redis = RedisSentinelClient.builder().masterName(group).sentinels(sentinels).build();
        var control = new Jedis(HostAndPort.from(System.getenv("SENTSIM_CONTROL")))) {
      pay(redis, "first", 100);

      control.sendCommand(SENTSIM, "STEP", "pause: current-master, for: 1m");
      pay(redis, "second", 250);

      assertEquals(350, redis.hvals("payments").stream().mapToInt(Integer::parseInt).sum());
    }
  }
}
