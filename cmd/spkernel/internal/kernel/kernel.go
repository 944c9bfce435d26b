// Package kernel answers the requests of Jupyter clients from an interp.Session.
package kernel

import (
	"context"
	"errors"
	"io"
	"log"
	"sync"
	"sync/atomic"
	"time"

	"github.com/structpred/structpred/cmd/spkernel/internal/message"
	"github.com/structpred/structpred/cmd/spkernel/internal/transport"
	"github.com/structpred/structpred/interp"
)

// shellBacklog is how many requests wait their turn before their senders do.
const shellBacklog = 4096

// An object is a message's content.
type object = map[string]any

// A Kernel serves one session on the five sockets of one connection file.
type Kernel struct {
	codec                            *message.Codec
	shell, control, stdin, heartbeat *transport.Router
	iopub                            *transport.Publisher
	sockets                          []io.Closer

	session *interp.Session
	widgets widgets

	queue       chan message.Message // of the shell channel
	lastArrival atomic.Pointer[time.Time]
	doomed      int          // how many queued requests precede the news that a cell failed
	queuedComms atomic.Int64 // how many queued messages are a comm_msg
	inputs      chan string

	controlling sync.Mutex
	shutdown    chan struct{}
	stop        func()
}

// New binds the sockets and starts the session.
func New(c message.Connection) (*Kernel, error) {
	codec, err := message.NewCodec(c.SignatureScheme, c.Key)
	if err != nil {
		return nil, err
	}
	k := &Kernel{
		codec:    codec,
		queue:    make(chan message.Message, shellBacklog),
		inputs:   make(chan string, 1),
		shutdown: make(chan struct{}),
		widgets:  widgets{controls: map[string]bool{}},
	}
	k.stop = sync.OnceFunc(func() { close(k.shutdown) })
	if err = k.bind(c); err == nil {
		k.session, err = interp.NewSession(frontend{Kernel: k}, interp.Options{})
	}
	if err != nil {
		k.closeSockets()
		return nil, err
	}
	return k, nil
}

func (k *Kernel) bind(c message.Connection) (err error) {
	endpoint := func(port int) transport.Endpoint {
		network, address := c.Address(port)
		return transport.Endpoint{Network: network, Address: address}
	}
	if k.iopub, err = transport.NewPublisher(endpoint(c.IOPubPort)); err != nil {
		return err
	}
	k.sockets = append(k.sockets, k.iopub)
	for router, port := range map[**transport.Router]int{
		&k.shell: c.ShellPort, &k.control: c.ControlPort, &k.stdin: c.StdinPort, &k.heartbeat: c.HeartbeatPort,
	} {
		if *router, err = transport.NewRouter(endpoint(port)); err != nil {
			return err
		}
		k.sockets = append(k.sockets, *router)
	}
	return nil
}

func (k *Kernel) closeSockets() {
	for _, socket := range k.sockets {
		socket.Close()
	}
}

// Serve answers requests until one asks for a shutdown or ctx is cancelled. Then
// it ends the session and closes the sockets.
func (k *Kernel) Serve(ctx context.Context) {
	go k.iopub.Serve(k.welcome)
	go k.heartbeat.Serve(func(ping [][]byte) { _ = k.heartbeat.Send(ping) }) // a client that left needs no echo
	go k.stdin.Serve(k.verified(k.receiveInput))
	go k.control.Serve(k.verified(k.serveControl))
	go k.shell.Serve(k.verified(func(request message.Message) {
		k.lastArrival.Store(new(time.Now()))
		if request.Type == "comm_msg" {
			k.queuedComms.Add(1)
		}
		k.queue <- request
	}))
	go func() {
		for request := range k.queue {
			k.serveShell(request)
		}
	}()
	select {
	case <-ctx.Done():
	case <-k.shutdown:
	}
	k.session.Close()
	k.closeSockets()
}

// Interrupt stops the running cell.
func (k *Kernel) Interrupt() { k.session.Interrupt() }

// verified passes on only the messages that are well formed and newly signed.
func (k *Kernel) verified(handle func(message.Message)) func([][]byte) {
	return func(frames [][]byte) {
		request, err := k.codec.Decode(frames)
		if err != nil {
			log.Printf("ignored a message: %v", err)
			return
		}
		handle(request)
	}
}

func (k *Kernel) welcome(topic []byte) [][]byte {
	frames, err := k.codec.Encode([][]byte{topic}, message.Message{}, "iopub_welcome", nil, object{"subscription": string(topic)})
	if err != nil {
		log.Print(err)
	}
	return frames
}

func (k *Kernel) publish(parent message.Message, msgType string, content object) {
	k.publishWith(parent, msgType, nil, content)
}

func (k *Kernel) publishWith(parent message.Message, msgType string, metadata, content object) {
	frames, err := k.codec.Encode([][]byte{[]byte(msgType)}, parent, msgType, metadata, content)
	if err != nil {
		log.Printf("cannot publish %s: %v", msgType, err)
		return
	}
	k.iopub.Publish(frames)
}

func (k *Kernel) send(socket *transport.Router, parent message.Message, msgType string, content object) error {
	frames, err := k.codec.Encode(parent.Route, parent, msgType, nil, content)
	if err == nil {
		err = socket.Send(frames)
	}
	if err != nil && !errors.Is(err, transport.ErrNoPeer) {
		log.Printf("cannot send %s: %v", msgType, err)
	}
	return err
}

func (k *Kernel) setStatus(parent message.Message, state string) {
	k.publish(parent, "status", object{"execution_state": state})
}

// errorContent is the content of an error message, and part of a failed reply.
func errorContent(err error) object {
	failure, ok := errors.AsType[*interp.Error](err)
	if !ok {
		failure = &interp.Error{Kind: interp.Failed, Message: err.Error(), Report: err.Error()}
	}
	return object{"ename": failure.Kind, "evalue": failure.Message, "traceback": traceback(failure.Report)}
}
