import java.util.List;

/** What is null keeps the library's default. Times are in milliseconds, and a time-out of 0 is none. */
record Settings(
    String kind,
    List<String> sentinels,
    String group,
    String username,
    String password,
    String sentinelUsername,
    String sentinelPassword,
    Integer timeout,
    Integer sentinelTimeout,
    Integer connectTimeout,
    Integer retries,
    Integer backoff,
    Integer maxBackoff,
    Integer askEvery,
    int waitReplicas,
    int waitTimeout) {

  /** For options that have no way to say "none". */
  static int orLongest(int timeout) {
    return timeout == 0 ? Integer.MAX_VALUE : timeout;
  }
}
