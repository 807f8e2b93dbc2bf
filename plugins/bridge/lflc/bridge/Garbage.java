package lflc.bridge;

/**
 * Bounds the dead rows in the heap. The serial collector lets them pile up until the heap reaches its limit, which by
 * default is a quarter of the machine's memory.
 */
final class Garbage {
  /** The memory estimate counts this as JAVA_GARBAGE_BYTES. */
  private static final long MOST_BYTES = 1 << 28;

  private static long liveBytes;

  private Garbage() {}

  static synchronized void collectIfPiledUp() {
    if (usedBytes() > liveBytes + MOST_BYTES) {
      System.gc();
      liveBytes = usedBytes();
    }
  }

  private static long usedBytes() {
    Runtime runtime = Runtime.getRuntime();
    return runtime.totalMemory() - runtime.freeMemory();
  }
}
