package kernel

import (
	"encoding/json"
	"fmt"
	"log"
	"strings"

	"github.com/structpred/structpred/cmd/spkernel/internal/message"
	"github.com/structpred/structpred/cmd/spkernel/internal/transport"
	"github.com/structpred/structpred/interp"
)

// A handler returns the content of a reply, whose status is "ok" unless it says
// otherwise, or nil for a message that has no reply.
type handler func(*Kernel, message.Message) (object, error)

var shellHandlers = map[string]handler{
	"kernel_info_request": (*Kernel).info,
	"execute_request":     (*Kernel).execute,
	"complete_request":    (*Kernel).complete,
	"inspect_request":     (*Kernel).inspect,
	"is_complete_request": (*Kernel).isComplete,
	"history_request":     (*Kernel).history,
	"comm_info_request":   onComm((*Kernel).commInfo),
	"comm_open":           onComm((*Kernel).commOpen),
	"comm_msg":            (*Kernel).commMessage,
	"comm_close":          onComm((*Kernel).commClose),
	"shutdown_request":    (*Kernel).confirmShutdown, // where clients before 5.4 send it
}

var controlHandlers = map[string]handler{
	"kernel_info_request": (*Kernel).info,
	"interrupt_request":   func(*Kernel, message.Message) (object, error) { return object{}, nil },
	"shutdown_request":    (*Kernel).confirmShutdown,
}

func (k *Kernel) serveShell(request message.Message) {
	handle := shellHandlers[request.Type]
	if k.doomed > 0 {
		k.doomed--
		if request.Type == "execute_request" {
			handle = (*Kernel).abort
		}
	}
	k.respond(k.shell, request, handle)
}

func (k *Kernel) serveControl(request message.Message) {
	if request.Type == "interrupt_request" {
		k.Interrupt() // before publishing, which may have to wait behind the cell's output
	}
	k.controlling.Lock()
	defer k.controlling.Unlock()
	k.respond(k.control, request, controlHandlers[request.Type])
}

// respond handles a request between a busy and an idle status.
func (k *Kernel) respond(socket *transport.Router, request message.Message, handle handler) {
	if request.Type == "shutdown_request" {
		defer k.stop()
	}
	k.setStatus(request, "busy")
	defer k.setStatus(request, "idle")
	if handle == nil {
		log.Printf("ignored a message of unknown type %q", request.Type)
		return
	}
	reply, err := handle(k, request)
	if err != nil {
		reply = errorContent(err)
		reply["status"] = "error"
		if request.Type == "execute_request" {
			reply["execution_count"] = k.session.Count()
		}
	}
	name, wantsReply := strings.CutSuffix(request.Type, "_request")
	if !wantsReply {
		return
	}
	if reply["status"] == nil {
		reply["status"] = "ok"
	}
	_ = k.send(socket, request, name+"_reply", reply) // logged, and the client's loss
}

// parse reads a request's content over the defaults that content holds.
func parse(request message.Message, content any) error {
	if err := json.Unmarshal(request.Content, content); err != nil {
		return fmt.Errorf("malformed %s: %w", request.Type, err)
	}
	return nil
}

func (k *Kernel) info(message.Message) (object, error) {
	return object{
		"protocol_version":       message.ProtocolVersion,
		"implementation":         "spkernel",
		"implementation_version": interp.Version(),
		"language_info":          interp.LanguageInfo(),
		"banner":                 "structpred " + interp.Version() + ": Go for structured prediction. Type %help for help.",
		"help_links": []object{
			{"text": "The sp library", "url": "https://pkg.go.dev/github.com/structpred/structpred/lib/sp"},
			{"text": "Go's standard library", "url": "https://pkg.go.dev/std"},
			{"text": "Gonum", "url": "https://pkg.go.dev/gonum.org/v1/gonum"},
		},
		"debugger":           false,
		"supported_features": []string{},
	}, nil
}

func (k *Kernel) confirmShutdown(request message.Message) (object, error) {
	var content struct{ Restart bool }
	err := parse(request, &content)
	reply := object{"status": "ok", "restart": content.Restart}
	k.publish(request, "shutdown_reply", reply) // for the other clients
	return reply, err
}
