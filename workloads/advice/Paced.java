import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;

/** Allocates a fixed amount at a fixed rate, whatever the heap's size. See README.md. */
public final class Paced {
    private static final int ENTRIES_PER_MIB = 1024;
    private static final Map<String, Integer> OPTIONS = new HashMap<>();
    private static volatile Object sink;

    /** Eight of these make an entry of 1 KiB. */
    private static final class Link {
        Link next;
        long a, b, c, d, e, f, g, h, i, j, k, l, m, n;
    }

    private static Link entry() {
        Link head = null;
        for (int i = 0; i < 8; i++) {
            Link link = new Link();
            link.next = head;
            head = link;
        }
        return head;
    }

    private static int option(String name, int fallback) {
        return OPTIONS.getOrDefault(name, fallback);
    }

    public static void main(String[] args) {
        for (String arg : args) {
            OPTIONS.put(arg.split("=")[0], Integer.parseInt(arg.split("=")[1]));
        }
        int keep = option("keep", 10), large = option("large", 0), explicit = option("explicit", 0);
        long nanosPerMib = 1_000_000_000L / option("rate", 500);
        Link[] live = new Link[option("live", 64) * ENTRIES_PER_MIB];
        for (int i = 0; i < live.length; i++) {
            live[i] = entry();
        }
        Random random = new Random(1);
        for (int mib = 1; mib <= option("total", 1000); mib++) {
            long due = System.nanoTime() + nanosPerMib;
            for (int i = 0; i < ENTRIES_PER_MIB; i++) {
                sink = entry();
                if (random.nextInt(100) < keep) {
                    live[random.nextInt(live.length)] = (Link) sink;
                }
            }
            if (large > 0) {
                sink = new byte[large << 10];
            }
            if (explicit > 0 && mib % explicit == 0) {
                System.gc();
            }
            LockSupport.parkNanos(due - System.nanoTime());
        }
    }
}
