package main

import (
	"context"
	"math/rand"
	"runtime"
	"runtime/trace"
	"time"
)

// Mode shop is a service with three kinds of request, each a user task. Most
// are light, but an export allocates so fast that everyone is made to assist.
func init() {
	modes["shop"] = func(begin func()) {
		begin()
		done := after(*duration)
		spawn(*workers, func(r *rand.Rand) {
			for ; !done(); time.Sleep(time.Duration(2+r.Intn(6)) * time.Millisecond) {
				switch n := r.Intn(100); {
				case n < 3:
					request("GET /export", exportOrders)
				case n < 30:
					request("POST /checkout", priceCart)
				default:
					request("GET /search", rankResults)
				}
			}
		})()
	}
}

func request(name string, handle func()) {
	ctx, task := trace.NewTask(context.Background(), name)
	defer task.End()
	trace.WithRegion(ctx, "handle", handle)
}

func rankResults() { allocateRows(4, 1<<10) }

func priceCart() { runtime.KeepAlive(tree(9)) }

func exportOrders() {
	var pages [][]*node
	for i := 0; i < 24; i++ {
		pages = append(pages, make([]*node, 32<<10))
	}
	runtime.KeepAlive(pages)
}

func allocateRows(rows, width int) {
	for i := 0; i < rows; i++ {
		runtime.KeepAlive(make([]*node, width))
	}
}
