package message

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// The signature is from Python's hmac module, with the key "secret".
const signed = `route <IDS|MSG> b27743f5daf454a8ea99f1f0676a432f931afc42454112c3f445ec25c93d235d {"msg_id":"1","msg_type":"x_request","new":7} {} {} {"a":1}`

func frames(text string) [][]byte { return bytes.Split([]byte(text), []byte(" ")) }

func codec(t *testing.T, key string) *Codec {
	t.Helper()
	c, err := NewCodec("hmac-sha256", key)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestDecodeAcceptsASignatureOnce(t *testing.T) {
	c := codec(t, "secret")
	for _, step := range []struct{ text, wantErr string }{
		{strings.Replace(signed, `"a":1`, `"a":2`, 1), "wrong signature"},
		{`route <IDS|MSG>  {} {} {} {}`, "wrong signature"},
		{`route <IDS|MSG> 00 {}`, "not a Jupyter message"},
		{signed, ""},
		{signed, "repeated signature"},
	} {
		got := ""
		if _, err := c.Decode(frames(step.text)); err != nil {
			got = err.Error()
		}
		if got != step.wantErr {
			t.Errorf("%s: got error %q, want %q", step.text, got, step.wantErr)
		}
	}
}

func TestReplyEchoesRouteAndWholeHeader(t *testing.T) {
	for _, key := range []string{"secret", ""} {
		c := codec(t, key)
		request, err := c.Decode(frames(signed))
		if err != nil {
			t.Fatal(err)
		}
		reply, err := c.Encode(request.Route, request, "x_reply", nil, map[string]int{})
		if err != nil {
			t.Fatal(err)
		}
		if string(reply[0]) != "route" || !bytes.Equal(reply[4], frames(signed)[3]) || (len(reply[2]) == 0) != (key == "") {
			t.Errorf("key %q: got %q", key, reply)
		}
		if m, err := codec(t, key).Decode(reply); err != nil || m.Type != "x_reply" {
			t.Errorf("key %q: reading the reply gave %+v, %v", key, m, err)
		}
	}
}

func TestBadConnectionFilesAreNamed(t *testing.T) {
	path := filepath.Join(t.TempDir(), "kernel.json")
	for text, want := range map[string]string{"{": "not a connection file", `{"transport":"udp"}`: `"udp"`, `{"ip":"127.0.0.1"}`: "shell_port"} {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := ReadConnection(path); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), path) {
			t.Errorf("%s: got %v, want the path and %s", text, err, want)
		}
	}
}
