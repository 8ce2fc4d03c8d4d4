import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Instant;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/** A session store. Arguments: PORT LIVE_MB REPLACED_SESSIONS GARBAGE_KB LOCK_MS. */
public class Service {
  record Item(Item next, byte[] data) {}

  static final ReadWriteLock config = new ReentrantReadWriteLock();
  static Item[] sessions;
  static volatile Object sink;

  public static void main(String[] args) throws IOException {
    int port = Integer.parseInt(args[0]);
    int replaced = Integer.parseInt(args[2]);
    int garbage = Integer.parseInt(args[3]);
    int lockMillis = Integer.parseInt(args[4]);
    sessions = new Item[Integer.parseInt(args[1]) * 1024];
    for (int i = 0; i < sessions.length; i++) sessions[i] = session();
    if (lockMillis > 0) new Thread(() -> reloadConfig(lockMillis)).start();

    System.setProperty("sun.net.httpserver.nodelay", "true");
    var server = HttpServer.create(new InetSocketAddress("127.0.0.1", port), 512);
    server.createContext("/item", exchange -> serve(exchange, replaced, garbage));
    server.setExecutor(Executors.newFixedThreadPool(48));
    server.start();
  }

  /** About 1 KB. */
  static Item session() {
    Item head = null;
    for (int i = 0; i < 16; i++) head = new Item(head, new byte[24]);
    return head;
  }

  static void serve(HttpExchange exchange, int replaced, int garbage) throws IOException {
    config.readLock().lock();
    config.readLock().unlock();
    var random = ThreadLocalRandom.current();
    for (int i = 0; i < replaced; i++) sessions[random.nextInt(sessions.length)] = session();
    for (int i = 0; i < garbage; i++) sink = new byte[1008];
    exchange.sendResponseHeaders(200, -1);
    exchange.close();
  }

  /** Holds the lock that every request needs, about every four seconds. */
  static void reloadConfig(int millis) {
    try {
      while (true) {
        Thread.sleep(ThreadLocalRandom.current().nextInt(3000, 5000));
        config.writeLock().lock();
        long start = Instant.now().toEpochMilli();
        Thread.sleep(millis);
        config.writeLock().unlock();
        System.err.println("HOLD " + start + " " + Instant.now().toEpochMilli());
      }
    } catch (InterruptedException stopped) {
      Thread.currentThread().interrupt();
    }
  }
}
