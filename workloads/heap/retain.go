// Allocates 30 MB a second, each block living for a while, and retains more by a pattern.
//
//	go run retain.go leak|steady|cache|wave SECONDS
//
// GOMEMLIMIT is a soft limit, so this program ends itself when its live heap reaches it.
package main

import (
	"log"
	"math"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"strconv"
	"time"
)

const block, blocksPerSecond = 1000, 30_000

// retained gives the blocks that are retained after so many seconds.
func retained(pattern string, seconds float64) int {
	switch pattern {
	case "leak":
		return int(2_000 * seconds)
	case "cache":
		return int(50_000 * (1 - math.Exp(-seconds/8)))
	case "wave":
		return int(30_000 + 20_000*math.Sin(seconds/2.5))
	}
	return 30_000
}

func main() {
	seconds, err := strconv.ParseFloat(os.Args[2], 64)
	if err != nil {
		log.Fatal(err)
	}
	recent, kept := make([][]byte, 15_000), [][]byte{}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	start, made := time.Now(), 0
	for now := 0.0; now < seconds; now = time.Since(start).Seconds() {
		for ; made < int(now*blocksPerSecond); made++ {
			recent[made%len(recent)] = make([]byte, block)
		}
		wanted := retained(os.Args[1], now)
		for len(kept) < wanted {
			kept = append(kept, make([]byte, block))
		}
		clear(kept[wanted:])
		kept = kept[:wanted]
		if metrics.Read(live); int64(live[0].Value.Uint64()) > debug.SetMemoryLimit(-1) {
			log.Fatal("out of memory")
		}
		time.Sleep(20 * time.Millisecond)
	}
}
