// A catalogue service with a pointer-rich cache. Its trace is at /debug/pprof/trace.
package main

import (
	"flag"
	"fmt"
	"log"
	"math/rand"
	"net/http"
	_ "net/http/pprof"
	"os"
	"runtime/trace"
	"sync"
	"sync/atomic"
	"time"
)

var (
	port     = flag.Int("port", 8080, "on 127.0.0.1")
	live     = flag.Int("live", 8, "MB in the cache")
	alloc    = flag.Int("alloc", 16, "KB that a request allocates")
	lock     = flag.Duration("lock", 0, "for how long a reload blocks requests, about every 4 s")
	useTasks = flag.Bool("tasks", false, "mark each request in the trace")
)

type node struct {
	left, right *node
	_           [2]int
}

var (
	cache  []*node
	sink   atomic.Pointer[[]*node]
	config sync.RWMutex
)

func main() {
	flag.Parse()
	cache = make([]*node, *live<<20/40)
	for i := range cache {
		cache[i] = &node{}
	}
	for _, n := range cache {
		n.left, n.right = anyNode(), anyNode()
	}
	if *lock > 0 {
		go reloadConfig()
	}
	http.HandleFunc("/item", serve)
	log.Fatal(http.ListenAndServe(fmt.Sprint("127.0.0.1:", *port), nil))
}

func anyNode() *node { return cache[rand.Intn(len(cache))] }

func serve(response http.ResponseWriter, request *http.Request) {
	if *useTasks {
		_, task := trace.NewTask(request.Context(), "GET /item")
		defer task.End()
	}
	config.RLock()
	config.RUnlock()
	page := make([]*node, *alloc*128)
	for i := range 100 {
		page[i] = anyNode()
	}
	sink.Store(&page)
	fmt.Fprintln(response, len(page))
}

func reloadConfig() {
	for {
		time.Sleep(time.Duration(3000+rand.Intn(2000)) * time.Millisecond)
		config.Lock()
		start := time.Now()
		time.Sleep(*lock)
		config.Unlock()
		fmt.Fprintln(os.Stderr, "HOLD", start.UnixMilli(), time.Now().UnixMilli())
	}
}
