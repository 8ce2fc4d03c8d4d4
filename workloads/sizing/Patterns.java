import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;

/** Does a fixed number of steps. Arguments: a function's name; MiB kept; thousands of steps. */
public class Patterns {
    static volatile Object sink;

    record Tree(Tree left, Tree right) {}

    /** Buffers of mixed sizes, of which one in 25 replaces a random entry. */
    static void cache(int mib, int steps) {
        Random random = new Random(1);
        byte[][] entries = new byte[mib * 1024][];
        for (int i = 0; i < steps; i++) {
            byte[] buffer = new byte[64 + random.nextInt(1920)];
            for (int at = 1; at < buffer.length; at += 2) buffer[at] = (byte) (buffer[at - 1] + at);
            sink = buffer;
            if (i < entries.length) entries[i] = buffer;
            else if (i % 25 == 0) entries[random.nextInt(entries.length)] = buffer;
        }
    }

    /** Maps of strings, of which one in 10 waits in a queue. */
    static void orders(int mib, int steps) {
        ArrayDeque<Map<String, String>> queue = new ArrayDeque<>();
        for (int i = 0; i < steps; i++) {
            Map<String, String> order = new HashMap<>();
            for (int line = 0; line < 8; line++) order.put("item" + line, "price" + (i + line));
            sink = order;
            if (i % 10 == 0) queue.add(order);
            if (queue.size() > mib * 900) queue.remove();
        }
    }

    static Tree tree(int depth) {
        return depth == 0 ? new Tree(null, null) : new Tree(tree(depth - 1), tree(depth - 1));
    }

    /** Short-lived trees on two threads, beside a forest that grows to its size. */
    static void trees(int mib, int steps) {
        Tree[] forest = new Tree[mib * 680];
        IntStream.range(0, 2).parallel().forEach(thread -> {
            for (int i = thread; i < steps; i += 2) {
                Tree made = tree(i % 1000 == 0 ? 13 : 5);
                sink = made;
                if (i % 1000 != 0) forest[(int) ((long) i * forest.length / steps)] = made;
            }
        });
    }

    /** Rows that live until their batch of 2,000 is done, beside a table that never changes. */
    static void batches(int mib, int steps) {
        long[][] table = new long[mib * 1024][126], batch = null;
        for (int i = 0; i < steps; i++) {
            if (i % 2000 == 0) batch = new long[2000][];
            batch[i % 2000] = table[i % table.length].clone();
            sink = batch;
        }
    }

    /** A map of pages, in which one request in 40 stores a new one and evicts the oldest. */
    static void pages(int mib, int steps) {
        Map<Integer, String> stored = new HashMap<>();
        for (int i = 0; i < steps; i++) {
            String page = ("row " + i).repeat(90);
            sink = page;
            if (i < mib * 1000) stored.put(i, page);
            else if (i % 40 == 0) {
                stored.put(mib * 1000 + i / 40, page);
                stored.remove(i / 40 - mib * 25);
            }
        }
    }

    public static void main(String[] args) {
        int mib = Integer.parseInt(args[1]), steps = Integer.parseInt(args[2]) * 1000;
        switch (args[0]) {
            case "cache" -> cache(mib, steps);
            case "orders" -> orders(mib, steps);
            case "batches" -> batches(mib, steps);
            case "pages" -> pages(mib, steps);
            default -> trees(mib, steps);
        }
    }
}
