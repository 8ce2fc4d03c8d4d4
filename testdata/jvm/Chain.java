/** Keeps one long linked list young, which only one GC worker at a time can copy. */
public class Chain {
    record Link(Link next) {}

    static Link head;

    public static void main(String[] args) {
        for (int round = 0; round < 40; round++) {
            head = null;
            for (int length = 0; length < 500_000; length++) {
                head = new Link(head);
            }
        }
    }
}
