package interp

import (
	"context"
	"hash/crc32"
	"maps"
	"slices"
	"sync"

	"github.com/structpred/structpred/display"
	"github.com/structpred/structpred/interp/internal/worker"
)

// A switchboard sends output to the front end of the cell that caused it.
type switchboard struct {
	home      *outbox // the session's own
	oneStream bool

	mu      sync.Mutex
	present *outbox         // of the running cell, or between cells of the latest numbered one
	earlier map[int]*outbox // by the origin of a request that may have left goroutines
	origins int
	sum     checksum
}

// A checksum stands for what a request printed on each stream, and what it showed.
// Their order among each other is left out, since it is not always the same.
type checksum [3]uint32

const shown = stderr + 1

func (c *checksum) add(part int, data []byte) { c[part] = crc32.Update(c[part], crc32.IEEETable, data) }

func (c *checksum) addBundle(b display.Bundle) {
	for _, mime := range slices.Sorted(maps.Keys(b.Data)) {
		c.add(shown, []byte(b.Data[mime]))
	}
}

func newSwitchboard(front Frontend, oneStream bool) *switchboard {
	home := &outbox{to: front}
	return &switchboard{home: home, oneStream: oneStream, present: home, earlier: map[int]*outbox{}}
}

// connect sends output to front from now on, or if that is nil to the session's own front end.
func (b *switchboard) connect(front Frontend) (undo func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	before := b.present
	if b.present = b.home; front != nil {
		b.present = &outbox{to: front}
	}
	return func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.present = before
	}
}

// begin starts a request's checksum, and returns an origin for it. Late output
// from that origin goes where output goes now if it is lasting.
func (b *switchboard) begin(lasting bool) (origin int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.sum = checksum{}
	if b.origins++; lasting {
		b.earlier[b.origins] = b.present
	}
	return b.origins
}

func (b *switchboard) checksum() checksum {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.sum
}

// now returns the present outbox, for output that count adds to the checksum.
func (b *switchboard) now(count func(*checksum)) *outbox {
	b.mu.Lock()
	defer b.mu.Unlock()
	if count != nil {
		count(&b.sum)
	}
	return b.present
}

func (b *switchboard) print(stream int, text []byte) {
	b.now(func(c *checksum) { c.add(stream, text) }).print(stream, text)
}

func (b *switchboard) stdout(text []byte) { b.print(stdout, text) }
func (b *switchboard) stderr(text []byte) { b.print(stderr, text) }

func (b *switchboard) display(out display.Output) {
	b.now(func(c *checksum) {
		if !out.Progress {
			c.addBundle(out.Bundle)
		}
	}).display(out)
}

func (b *switchboard) input(ctx context.Context) (string, error) { return b.now(nil).input(ctx) }

func (b *switchboard) flush() { b.now(nil).flush() }

func (b *switchboard) late(l worker.Late) {
	b.mu.Lock()
	to, ok := b.earlier[l.Origin]
	if !ok {
		to = b.present
	}
	b.mu.Unlock()
	switch {
	case l.Display != nil:
		to.display(*l.Display)
	case l.Stdout != nil:
		to.print(stdout, l.Stdout)
	case b.oneStream:
		to.print(stdout, l.Stderr)
	default:
		to.print(stderr, l.Stderr)
	}
}

func (b *switchboard) flushAll() {
	b.mu.Lock()
	all := append(slices.Collect(maps.Values(b.earlier)), b.present)
	b.mu.Unlock()
	for _, o := range all {
		o.flush()
	}
}
