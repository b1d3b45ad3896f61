import com.google.gson.Gson;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;

/** Writes through Jedis, Lettuce or Redisson. driver.go in sentsim describes the protocol. */
public final class Driver {
  private Driver() {}

  public static void main(String[] args) throws IOException {
    var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    Settings settings = new Gson().fromJson(input.readLine(), Settings.class);
    Library library = switch (settings.kind()) {
      case "jedis" -> new JedisLibrary(settings);
      case "redisson" -> new RedissonLibrary(settings);
      default -> new LettuceLibrary(settings);
    };
    System.out.println("ok");
    for (String line = input.readLine(); line != null; line = input.readLine()) {
      String[] words = line.split(" ", 2);
      try {
        if (words.length == 1) {
          library.close();
        } else if (library.write(words[0], words[1]) < settings.waitReplicas()) {
          throw new IllegalStateException("too few replicas have the write");
        }
        System.out.println("ok");
      } catch (RuntimeException error) {
        System.out.println(error.toString().replace('\n', ' '));
      }
    }
    System.exit(0);
  }
}
