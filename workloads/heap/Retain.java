// Allocates 30 MB a second, each block living for a while, and retains more by a pattern.
//
//     java Retain.java leak|steady|cache|wave SECONDS
import java.util.ArrayDeque;

public class Retain {
    static final int BLOCK = 1000, BLOCKS_PER_SECOND = 30_000, RECENT = 15_000;

    /** The blocks that are retained after so many seconds. */
    static double retained(String pattern, double seconds) {
        switch (pattern) {
            case "leak": return 2_000 * seconds;
            case "cache": return 50_000 * (1 - Math.exp(-seconds / 8));
            case "wave": return 30_000 + 20_000 * Math.sin(seconds / 2.5);
            default: return 30_000;
        }
    }

    public static void main(String[] args) throws InterruptedException {
        byte[][] recent = new byte[RECENT][];
        ArrayDeque<byte[]> kept = new ArrayDeque<>();
        long start = System.nanoTime(), made = 0;
        for (double now = 0; now < Double.parseDouble(args[1]); now = (System.nanoTime() - start) / 1e9) {
            for (; made < now * BLOCKS_PER_SECOND; made++) recent[(int) (made % RECENT)] = new byte[BLOCK];
            while (kept.size() < retained(args[0], now)) kept.add(new byte[BLOCK]);
            while (kept.size() > retained(args[0], now) + 1) kept.remove();
            Thread.sleep(20);
        }
    }
}
