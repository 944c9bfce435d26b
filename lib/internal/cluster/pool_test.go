package cluster

import (
	"context"
	"errors"
	"testing"
)

func TestACancelledCallLeavesThePoolFree(t *testing.T) {
	ctx, cancel := context.WithCancel(With(t.Context(), 1, nil))
	cancel()
	p := poolOf(ctx)
	for range 100 { // a select takes either of two ready cases
		if err := p.run(ctx, &opening{}, 1, nil, nil); !errors.Is(err, context.Canceled) {
			t.Fatalf("got %v, want the context's error", err)
		}
		if len(p.turn) > 0 {
			t.Fatal("the call kept its turn, so the next would wait for ever")
		}
	}
}
