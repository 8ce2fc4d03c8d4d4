// Command gcload runs a garbage-collector workload and writes an execution
// trace of it. It builds with Go 1.11 and later. See README.md for the modes.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"io/ioutil"
	"log"
	"math/rand"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/pprof"
	"runtime/trace"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

var (
	modeName = flag.String("mode", "steady", "steady, shop, burst, idle, forced, procs, memstats, syscalls, midgc, gens, sized, coro (1.23+), flight or flightburst (1.25+)")
	outPath  = flag.String("o", "", "trace file to write; empty runs without tracing")
	duration = flag.Duration("d", 500*time.Millisecond, "how long to run (gens runs six times as long)")
	sizeMB   = flag.Int64("size", 100, "mode sized: stop after about this many million bytes of trace")
	liveMB   = flag.Int("live", 8, "long-lived heap in MiB")
	workers  = flag.Int("workers", 4, "number of busy goroutines")
	seed     = flag.Int64("seed", 1, "seed for allocation sizes")
	profile  = flag.Bool("cpuprofile", false, "also run the CPU profiler, which puts samples in the trace")
	chatty   = flag.Bool("chatty", false, "write application log lines to standard error")
)

// A mode calls begin at the moment the trace should start.
var modes = map[string]func(begin func()){
	"steady":   func(begin func()) { begin(); serve(after(*duration), 2*time.Millisecond) },
	"gens":     func(begin func()) { begin(); serve(after(6**duration), 8*time.Millisecond) },
	"burst":    burst,
	"idle":     idle,
	"forced":   forced,
	"procs":    procs,
	"memstats": memstats,
	"syscalls": syscalls,
	"midgc":    midGC,
	"sized":    sized,
}

// startTrace starts recording and returns the function that ends it.
var startTrace = func(w io.Writer) (stop func()) {
	check(trace.Start(w))
	return trace.Stop
}

type node struct {
	left, right *node
	payload     [4]int64
}

var (
	live    []*node
	written int64
)

type countingWriter struct{ io.Writer }

func (w countingWriter) Write(p []byte) (int, error) {
	atomic.AddInt64(&written, int64(len(p)))
	return w.Writer.Write(p)
}

func main() {
	flag.Parse()
	run, ok := modes[*modeName]
	if !ok {
		log.Fatalf("mode %q is not available in %s", *modeName, runtime.Version())
	}
	for i := 0; i < *liveMB; i++ {
		live = append(live, tree(13), tree(11), tree(9)) // about 1 MiB
	}
	if *profile {
		check(pprof.StartCPUProfile(ioutil.Discard))
		defer pprof.StopCPUProfile()
	}
	finish := func() {}
	run(func() {
		if *outPath == "" {
			return
		}
		f, err := os.Create(*outPath)
		check(err)
		stop := startTrace(countingWriter{f})
		finish = func() { stop(); check(f.Close()) }
	})
	finish()
	runtime.KeepAlive(live)
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// tree allocates 2^(depth+1)-1 nodes.
func tree(depth int) *node {
	if depth < 0 {
		return nil
	}
	return &node{left: tree(depth - 1), right: tree(depth - 1)}
}

// after returns a function that reports true once d has passed.
func after(d time.Duration) func() bool {
	deadline := time.Now().Add(d)
	return func() bool { return time.Now().After(deadline) }
}

// spawn starts n goroutines and returns a function that waits for them.
func spawn(n int, f func(r *rand.Rand)) (wait func()) {
	var wg sync.WaitGroup
	for i := 0; i < n; i++ {
		wg.Add(1)
		go func(i int) {
			defer wg.Done()
			f(rand.New(rand.NewSource(*seed*1000 + int64(i))))
		}(i)
	}
	return wg.Wait
}

// serve imitates a service: each client hands a request to a new goroutine,
// waits for the reply and then rests for a while.
func serve(done func() bool, rest time.Duration) {
	spawn(*workers, func(r *rand.Rand) {
		reply := make(chan []byte)
		for n := 1; !done(); n++ {
			depth, size := 4+r.Intn(6), 1<<uint(10+r.Intn(9))
			ctx, task := trace.NewTask(context.Background(), "request")
			go trace.WithRegion(ctx, "handle", func() {
				runtime.KeepAlive(tree(depth))
				reply <- make([]byte, size)
			})
			body := <-reply
			if n%16 == 0 {
				trace.Log(ctx, "bytes", fmt.Sprint(len(body)))
				if *chatty {
					log.Printf("GET /items/%d 200 %d bytes; gc 3 pending", n, len(body))
				}
			}
			task.End()
			time.Sleep(rest)
		}
	})()
}

// flood allocates as fast as it can, which forces mark assists.
func flood(done func() bool) {
	spawn(*workers, func(r *rand.Rand) {
		for !done() {
			runtime.KeepAlive(tree(7))
			runtime.KeepAlive(make([]*node, 4096+r.Intn(32768)))
		}
	})()
}

func burst(begin func()) {
	begin()
	for i := 0; i < 2; i++ {
		serve(after(*duration*3/10), 4*time.Millisecond)
		flood(after(*duration / 5))
	}
}

func idle(begin func()) {
	debug.SetGCPercent(-1)
	runtime.GC()
	begin()
	for done := after(*duration); !done(); {
		time.Sleep(5 * time.Millisecond)
	}
}

// forced asks for collections, as a misguided library might.
func forced(begin func()) {
	begin()
	done := after(*duration)
	wait := spawn(1, func(*rand.Rand) {
		for ; !done(); time.Sleep(*duration / 8) {
			runtime.GC()
		}
		debug.FreeOSMemory()
	})
	serve(done, 10*time.Millisecond)
	wait()
}

func procs(begin func()) {
	begin()
	wait := spawn(1, func(*rand.Rand) { serve(after(*duration), time.Millisecond) })
	n := runtime.GOMAXPROCS(0)
	for _, next := range []int{1, n + 2, 2, n} {
		time.Sleep(*duration / 5)
		runtime.GOMAXPROCS(next)
	}
	wait()
}

// memstats stops the world for reasons other than garbage collection.
func memstats(begin func()) {
	begin()
	done := after(*duration)
	wait := spawn(1, func(*rand.Rand) {
		var stats runtime.MemStats
		stacks := make([]byte, 1<<16)
		for ; !done(); time.Sleep(10 * time.Millisecond) {
			runtime.ReadMemStats(&stats)
			runtime.Stack(stacks, true)
		}
	})
	serve(done, 2*time.Millisecond)
	wait()
}

// syscalls parks threads in blocking reads, so their Ps get taken away.
func syscalls(begin func()) {
	var pipe [2]int
	check(syscall.Pipe(pipe[:]))
	waitReaders := spawn(*workers, func(*rand.Rand) {
		for buf := make([]byte, 1); ; runtime.KeepAlive(tree(9)) {
			if n, err := syscall.Read(pipe[0], buf); n <= 0 && err != syscall.EINTR {
				return
			}
		}
	})
	time.Sleep(10 * time.Millisecond)
	begin()
	done := after(*duration)
	waitWriter := spawn(1, func(*rand.Rand) {
		for ; !done(); time.Sleep(time.Millisecond) {
			syscall.Write(pipe[1], []byte{0})
		}
		syscall.Close(pipe[1])
	})
	serve(done, 3*time.Millisecond)
	waitWriter()
	waitReaders()
}

// midGC starts and ends the trace under a flood, when a cycle is nearly
// always under way.
func midGC(begin func()) {
	go flood(func() bool { return false })
	time.Sleep(150 * time.Millisecond)
	begin()
	time.Sleep(*duration)
}

// sized serves requests without rest, through a short channel pipeline, until
// the trace is large enough.
func sized(begin func()) {
	if *outPath == "" {
		log.Fatal("mode sized needs -o")
	}
	begin()
	spawn(*workers, func(r *rand.Rand) {
		query, answer := make(chan int), make(chan *node)
		go func() {
			for depth := range query {
				answer <- tree(depth)
			}
		}()
		defer close(query)
		reply := make(chan []byte)
		for atomic.LoadInt64(&written) < *sizeMB*1e6 {
			depth, size := r.Intn(4), 1<<uint(7+r.Intn(8))
			go func() {
				for i := 0; i < 3; i++ {
					query <- depth
					<-answer
				}
				reply <- make([]byte, size)
			}()
			<-reply
		}
	})()
}
