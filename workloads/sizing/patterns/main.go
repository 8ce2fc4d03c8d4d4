// Does a fixed number of steps. Arguments: a function's name; MiB kept; thousands of steps.
package main

import (
	"math/rand"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
)

var sink any

// Buffers of mixed sizes, of which one in 25 replaces a random entry.
func cache(mib, steps int) {
	random := rand.New(rand.NewSource(1))
	entries := make([][]byte, mib*1024)
	for i := range steps {
		buffer := make([]byte, 64+random.Intn(1920))
		for at := 1; at < len(buffer); at += 2 {
			buffer[at] = buffer[at-1] + byte(at)
		}
		if i < len(entries) {
			entries[i] = buffer
		} else if i%25 == 0 {
			entries[random.Intn(len(entries))] = buffer
		}
	}
	sink = entries
}

// Maps of strings, of which one in 10 waits in a queue.
func orders(mib, steps int) {
	queue := make([]map[string]string, mib*1800)
	for i := range steps {
		order := map[string]string{}
		for line := range 8 {
			order["item"+strconv.Itoa(line)] = "price" + strconv.Itoa(i+line)
		}
		if i%10 == 0 {
			queue[i/10%len(queue)] = order
		}
	}
	sink = queue
}

type tree struct{ left, right *tree }

func grow(depth int) *tree {
	if depth == 0 {
		return &tree{}
	}
	return &tree{grow(depth - 1), grow(depth - 1)}
}

// Short-lived trees on two goroutines, beside a forest that grows to its size.
func trees(mib, steps int) {
	var group sync.WaitGroup
	for range 2 {
		group.Go(func() {
			forest := make([]*tree, mib*512)
			for i := range steps / 2 {
				if i%1000 == 0 {
					grow(13)
				}
				forest[2*i*len(forest)/steps] = grow(5)
			}
		})
	}
	group.Wait()
}

// Rows that live until their batch of 2,000 is done, beside a table that never changes.
func batches(mib, steps int) {
	table := make([][]int64, mib*1024)
	for i := range table {
		table[i] = make([]int64, 128)
	}
	var batch [][]int64
	for i := range steps {
		if i%2000 == 0 {
			batch = nil
		}
		batch = append(batch, slices.Clone(table[i%len(table)]))
	}
	sink = batch
}

// A map of pages, in which one request in 40 stores a new one and evicts the oldest.
func pages(mib, steps int) {
	stored := map[int]string{}
	for i := range steps {
		page := strings.Repeat("row "+strconv.Itoa(i), 90)
		if i < mib*1000 {
			stored[i] = page
		} else if i%40 == 0 {
			stored[mib*1000+i/40] = page
			delete(stored, i/40-mib*25)
		}
	}
	sink = stored
}

func main() {
	mib, _ := strconv.Atoi(os.Args[2])
	thousands, _ := strconv.Atoi(os.Args[3])
	patterns := map[string]func(int, int){
		"cache": cache, "orders": orders, "trees": trees, "batches": batches, "pages": pages,
	}
	patterns[os.Args[1]](mib, thousands*1000)
}
