package kernel

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/go-zeromq/zmq4"
	"github.com/go-zeromq/zmq4/security/null"

	"github.com/structpred/structpred/cmd/spkernel/internal/message"
	"github.com/structpred/structpred/interp"
)

func TestMain(m *testing.M) {
	interp.ServeIfWorker()
	os.Exit(m.Run())
}

// A client talks to a kernel of its own over unsigned ipc sockets.
type client struct {
	t                            *testing.T
	shell, control, stdin, iopub *zmq4.Conn
	sent                         int
	served                       chan struct{} // closed when the kernel has stopped
}

// A received is a message from the kernel.
type received struct {
	kind, parent      string
	metadata, content object
}

func (c *client) check(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}

func newClient(t *testing.T) *client {
	c := &client{t: t, served: make(chan struct{})}
	dir, err := os.MkdirTemp("", "k") // a socket's name must be short
	c.check(err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	connection := message.Connection{Transport: "ipc", IP: filepath.Join(dir, "s"), ShellPort: 1, ControlPort: 2, StdinPort: 3, IOPubPort: 4, HeartbeatPort: 5}
	k, err := New(connection)
	c.check(err)
	ctx, stop := context.WithCancel(context.Background())
	go func() {
		k.Serve(ctx)
		close(c.served)
	}()
	t.Cleanup(func() {
		stop()
		<-c.served
	})
	dial := func(port int, kind zmq4.SocketType) *zmq4.Conn {
		network, address := connection.Address(port)
		conn, err := net.Dial(network, address)
		c.check(err)
		t.Cleanup(func() { conn.Close() })
		c.check(conn.SetDeadline(time.Now().Add(2 * time.Minute)))
		socket, err := zmq4.Open(conn, null.Security(), kind, zmq4.SocketIdentity("client"), false, nil)
		c.check(err)
		return socket
	}
	c.shell, c.control, c.stdin, c.iopub = dial(1, zmq4.Dealer), dial(2, zmq4.Dealer), dial(3, zmq4.Dealer), dial(4, zmq4.Sub)
	c.check(c.iopub.SendMsg(zmq4.NewMsg([]byte{1}))) // subscribes to everything
	c.until("iopub_welcome")
	return c
}

// send returns the message's ID. Metadata may follow the content.
func (c *client) send(socket *zmq4.Conn, kind string, content object, metadata ...object) string {
	c.sent++
	id := fmt.Sprint(c.sent)
	frames := [][]byte{[]byte("<IDS|MSG>"), {}}
	for _, part := range []object{{"msg_id": id, "msg_type": kind}, {}, append(metadata, object{})[0], content} {
		text, err := json.Marshal(part)
		c.check(err)
		frames = append(frames, text)
	}
	c.check(socket.SendMsg(zmq4.NewMsgFrom(frames...)))
	return id
}

func (c *client) receive(socket *zmq4.Conn) received {
	c.t.Helper()
	m, err := socket.RecvMsg()
	c.check(err)
	var parts [4]object
	for i, frame := range m.Frames[len(m.Frames)-len(parts):] {
		c.check(json.Unmarshal(frame, &parts[i]))
	}
	parent, _ := parts[1]["msg_id"].(string)
	return received{parts[0]["msg_type"].(string), parent, parts[2], parts[3]}
}

// until returns the next published message of a kind.
func (c *client) until(kind string) received {
	c.t.Helper()
	for {
		if m := c.receive(c.iopub); m.kind == kind {
			return m
		}
	}
}

// outputs returns what is published for a request between its busy and idle statuses.
func (c *client) outputs(request string) (all []received) {
	c.t.Helper()
	for {
		switch m := c.receive(c.iopub); {
		case m.parent != request || m.content["execution_state"] == "busy":
		case m.kind == "status":
			return all
		default:
			all = append(all, m)
		}
	}
}

func (c *client) ask(kind string, content object, metadata ...object) (reply object, outputs []received) {
	c.t.Helper()
	outputs = c.outputs(c.send(c.shell, kind+"_request", content, metadata...))
	return c.receive(c.shell).content, outputs
}

func (c *client) start(code string) string {
	return c.send(c.shell, "execute_request", object{"code": code, "allow_stdin": true})
}

// expect compares got, as fmt prints it, with want.
func (c *client) expect(want string, got ...any) {
	c.t.Helper()
	if text := fmt.Sprintln(got...); text != want+"\n" {
		c.t.Errorf("got %swant %s", text, want)
	}
}

func kinds(messages []received) (all []string) {
	for _, m := range messages {
		all = append(all, m.kind)
	}
	return all
}

// dig follows keys and indices into decoded JSON.
func dig(value any, path ...any) any {
	for _, step := range path {
		switch step := step.(type) {
		case string:
			fields, _ := value.(object)
			value = fields[step]
		case int:
			value = value.([]any)[step]
		}
	}
	return value
}
