/** A client that connects at its first write, and again at the first after close. */
interface Library {
  /** Returns WAIT's answer, or 0 if the settings ask for no WAIT. */
  long write(String key, String value);

  void close();
}
