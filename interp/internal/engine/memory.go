package engine

import (
	"runtime"
	"runtime/metrics"
)

// The collector lets the heap grow to twice what was live in the middle of the
// last cell, when a variable's old value and its new one both were, and frames
// that wait to be used again keep their values for two collections more. A cell
// that makes a large value would take several times its size if run repeatedly.

// leastGrowth is how much the heap must have grown to be worth collecting.
const leastGrowth = 64 << 20

// Tidy releases, in the background, what cells have let go of, if the heap has grown
// by half since it last did. The next cell waits for that.
func (e *Engine) Tidy() {
	e.mu.Lock()
	size := heapSize()
	if e.tidyHeap = min(e.tidyHeap, size); size-e.tidyHeap < max(leastGrowth, e.tidyHeap/2) {
		e.mu.Unlock()
		return
	}
	go func() {
		defer e.mu.Unlock()
		runtime.GC()
		runtime.GC()
		e.tidyHeap = heapSize()
	}()
}

func heapSize() uint64 {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
