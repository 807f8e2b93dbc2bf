package lflc.plugin;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Deque;
import java.util.Properties;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.TimeUnit;

/**
 * A Python child process, spoken to over its pipes. Idle workers are shared by the whole JVM, since hosts copy a
 * learner for every fold and Python is slow to start. A worker exits when its input closes, so none outlives the host.
 */
final class Worker {
  private static final int OK = 0;
  private static final int UNKNOWN_MODEL = 2;
  private static final int KEPT_ERROR_TEXT = 4000;
  private static final int POLL_MILLISECONDS = 3;
  private static final Deque<Worker> IDLE = new ConcurrentLinkedDeque<>();

  private final String python = python();
  private final Process process;
  private final DataOutputStream requests;
  private final DataInputStream replies;
  private final StringBuffer errorText = new StringBuffer();
  private final Thread errorReader;

  /**
   * Sends a request, and gives the reply without its status.
   *
   * @param model loaded first into a worker that lacks it; null for a request that names no model
   */
  static ByteBuffer call(Message request, Model model) throws IOException {
    Worker worker = idleOrNew();
    byte[] reply = worker.exchange(request);
    if (reply[0] == UNKNOWN_MODEL) {
      reply = worker.exchange(model.loadingRequest());
      reply = reply[0] == OK ? worker.exchange(request) : reply;
    }
    IDLE.addFirst(worker);
    if (reply[0] != OK) {
      throw new IOException("lflc-weka: " + new String(reply, 1, reply.length - 1, StandardCharsets.UTF_8));
    }
    return ByteBuffer.wrap(reply, 1, reply.length - 1).slice();
  }

  /** Reads a text that starts with its length. */
  static String nextText(ByteBuffer reply) {
    byte[] text = new byte[reply.getInt()];
    reply.get(text);
    return new String(text, StandardCharsets.UTF_8);
  }

  private static Worker idleOrNew() throws IOException {
    for (Worker worker = IDLE.pollFirst(); worker != null; worker = IDLE.pollFirst()) {
      if (worker.process.isAlive() && worker.python.equals(python())) {
        return worker;
      }
      worker.process.destroy();
    }
    return new Worker();
  }

  private static String python() {
    String chosen = System.getProperty("lflc.python", System.getenv("LFLC_PYTHON"));
    return chosen != null ? chosen : Recorded.PYTHON;
  }

  /** The Python that `lflc plugin` wrote into this jar. */
  private static final class Recorded {
    static final String PYTHON = read();

    private static String read() {
      Properties properties = new Properties();
      try (InputStream stream = Worker.class.getResourceAsStream("python.properties")) {
        if (stream != null) {
          properties.load(stream);
        }
      } catch (IOException error) {
        throw new IllegalStateException("The lflc-weka jar is damaged", error);
      }
      return properties.getProperty("python", "python3");
    }
  }

  private Worker() throws IOException {
    try {
      process = new ProcessBuilder(python, "-P", "-m", "lflc_weka.plugin").start();
    } catch (IOException error) {
      throw new IOException("lflc-weka cannot start Python at " + python
          + ". Run `lflc plugin install` again, or set LFLC_PYTHON.", error);
    }
    requests = new DataOutputStream(new BufferedOutputStream(process.getOutputStream(), 1 << 16));
    replies = new DataInputStream(new BufferedInputStream(process.getInputStream(), 1 << 16));
    errorReader = Thread.ofPlatform().daemon().name("lflc-weka worker messages").start(this::relayErrors);
  }

  private void relayErrors() {
    byte[] chunk = new byte[4096];
    try (InputStream stream = process.getErrorStream()) {
      for (int length; (length = stream.read(chunk)) > 0; ) {
        System.err.write(chunk, 0, length);
        errorText.append(new String(chunk, 0, length, StandardCharsets.UTF_8));
        errorText.delete(0, Math.max(0, errorText.length() - KEPT_ERROR_TEXT));
      }
    } catch (IOException _) {
      // The worker has gone, and exchange() reports it.
    }
  }

  private byte[] exchange(Message request) throws IOException {
    boolean answered = false;
    try {
      request.send(requests);
      if (request.isSlow()) {
        awaitReply();
      }
      if (replies.readInt() != Message.PROTOCOL) {
        throw new IOException("unexpected output");
      }
      byte[] reply = new byte[replies.readInt()];
      replies.readFully(reply);
      answered = true;
      return reply;
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("lflc-weka was interrupted");
    } catch (IOException error) {
      throw new IOException("The lflc-weka worker (" + python + ") stopped" + lastWords(), error);
    } finally {
      if (!answered) {
        process.destroyForcibly();
      }
    }
  }

  /** A thread that is reading a pipe notices neither an interrupt nor the Explorer's Stop, so this polls. */
  private void awaitReply() throws IOException, InterruptedException {
    while (process.isAlive() && replies.available() == 0) {
      Thread.sleep(POLL_MILLISECONDS);
    }
  }

  private String lastWords() {
    try {
      boolean exited = process.waitFor(2, TimeUnit.SECONDS);
      errorReader.join(1000);
      return (exited ? " with status " + process.exitValue() : " answering properly") + ". " + errorText;
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
      return ". " + errorText;
    }
  }
}
