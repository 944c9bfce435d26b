package kernel

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/structpred/structpred/cmd/spkernel/internal/message"
	"github.com/structpred/structpred/cmd/spkernel/internal/transport"
	"github.com/structpred/structpred/display"
)

// A client's stdin socket may connect later than its shell socket.
const stdinPatience = 2 * time.Second

// A frontend turns the output of one cell, and of the goroutines that it starts,
// into messages that answer its request.
type frontend struct {
	*Kernel
	request            message.Message
	cell               string // see cellOf
	silent, allowStdin bool
}

func (f frontend) output(msgType string, content object) {
	if !f.silent {
		f.publish(f.request, msgType, content)
	}
}

func (f frontend) Stdout(text string) { f.output("stream", object{"name": "stdout", "text": text}) }
func (f frontend) Stderr(text string) { f.output("stream", object{"name": "stderr", "text": text}) }

func (f frontend) Display(out display.Output) {
	if out.Clear {
		f.output("clear_output", object{"wait": false})
		return
	}
	if out.Widget != nil && !f.silent {
		f.showWidget(out)
	}
	content := bundleContent(out.Bundle)
	content["transient"] = object{}
	if out.ID != "" {
		content["transient"] = object{"display_id": out.ID}
	}
	if out.Update {
		f.output("update_display_data", content)
	} else {
		f.output("display_data", content)
	}
}

func (f frontend) Input(ctx context.Context) (string, error) {
	if !f.allowStdin {
		return "", io.EOF
	}
	select {
	case <-f.inputs: // the answer to a cell that was interrupted
	default:
	}
	ask := func() error {
		return f.send(f.stdin, f.request, "input_request", object{"prompt": "", "password": false})
	}
	err := ask()
	for start := time.Now(); errors.Is(err, transport.ErrNoPeer) && time.Since(start) < stdinPatience && ctx.Err() == nil; err = ask() {
		time.Sleep(10 * time.Millisecond)
	}
	if err != nil {
		return "", err
	}
	select {
	case line := <-f.inputs:
		if line == "\x04" { // how a console sends Ctrl-D
			return "", io.EOF
		}
		return line + "\n", nil
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

func (k *Kernel) receiveInput(reply message.Message) {
	var content struct{ Value string }
	if reply.Type != "input_reply" || parse(reply, &content) != nil {
		return
	}
	select {
	case k.inputs <- content.Value:
	default:
	}
}
