package dehydration

import (
	"runtime"
	"sync"
)

const (
	batchItemsMax = 512
	batchBytesMax = 16 << 20
)

// A batcher gives concurrent callers one round trip to share. It has no timer: a lone caller
// goes at once, and whatever arrives while a batch is in flight goes in the next.
type batcher[T any] struct {
	flush func([]T) // leaves each item's outcome in the item

	mu       sync.Mutex
	queue    []*batch[T]
	flushing bool
}

type batch[T any] struct {
	items   []T
	bytes   int
	flushed chan struct{}
}

// do returns when item has been flushed.
func (b *batcher[T]) do(item T, bytes int) {
	b.mu.Lock()
	if n := len(b.queue); n == 0 || len(b.queue[n-1].items) == batchItemsMax || b.queue[n-1].bytes > batchBytesMax {
		b.queue = append(b.queue, &batch[T]{flushed: make(chan struct{})})
	}
	open := b.queue[len(b.queue)-1]
	open.items = append(open.items, item)
	open.bytes += bytes
	if !b.flushing {
		b.flushing = true
		go b.flushAll()
	}
	b.mu.Unlock()
	<-open.flushed
}

func (b *batcher[T]) flushAll() {
	for {
		runtime.Gosched() // callers that are about to join get the chance
		b.mu.Lock()
		if len(b.queue) == 0 {
			b.queue, b.flushing = nil, false
			b.mu.Unlock()
			return
		}
		next := b.queue[0]
		b.queue[0], b.queue = nil, b.queue[1:]
		b.mu.Unlock()
		b.flush(next.items)
		close(next.flushed)
	}
}
