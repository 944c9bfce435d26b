// Package message reads and writes the signed messages of the Jupyter protocol,
// and the connection file that says where they go.
package message

import (
	"bytes"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// ProtocolVersion is the version of the messaging protocol that is spoken.
const ProtocolVersion = "5.5"

var (
	delimiter   = []byte("<IDS|MSG>")
	emptyObject = []byte("{}")
)

// A Message is one that a client sent. The zero Message is the parent of
// messages that answer nothing.
type Message struct {
	Route    [][]byte // the frames that lead a reply back to the client
	ID       string
	Type     string
	Metadata json.RawMessage
	Content  json.RawMessage

	header json.RawMessage // echoed as it came, with the fields that we do not know
}

type header struct {
	ID       string `json:"msg_id"`
	Type     string `json:"msg_type"`
	Session  string `json:"session"`
	Username string `json:"username"`
	Date     string `json:"date"`
	Version  string `json:"version"`
}

// A Codec signs and verifies the messages of one kernel. It is safe for
// concurrent use.
type Codec struct {
	key     []byte // when empty, messages are not signed
	hash    func() hash.Hash
	session string
	sent    atomic.Int64

	mu   sync.Mutex
	seen map[[16]byte]struct{} // the start of each signature accepted so far
}

var schemes = map[string]func() hash.Hash{
	"":            sha256.New,
	"hmac-sha256": sha256.New,
	"hmac-sha384": sha512.New384,
	"hmac-sha512": sha512.New,
}

// NewCodec returns a Codec for a connection file's signature scheme and key.
func NewCodec(scheme, key string) (*Codec, error) {
	newHash, ok := schemes[scheme]
	if !ok {
		return nil, fmt.Errorf("signature_scheme is %q, want hmac-sha256, hmac-sha384 or hmac-sha512", scheme)
	}
	return &Codec{key: []byte(key), hash: newHash, session: rand.Text(), seen: map[[16]byte]struct{}{}}, nil
}

func (c *Codec) digest(parts [][]byte) []byte {
	if len(c.key) == 0 {
		return nil
	}
	mac := hmac.New(c.hash, c.key)
	for _, part := range parts {
		mac.Write(part)
	}
	return mac.Sum(nil)
}

func (c *Codec) verify(signature []byte, parts [][]byte) error {
	if len(c.key) == 0 {
		return nil
	}
	digest := c.digest(parts)
	if !hmac.Equal(signature, hex.AppendEncode(nil, digest)) {
		return errors.New("wrong signature")
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if _, repeated := c.seen[[16]byte(digest)]; repeated {
		return errors.New("repeated signature")
	}
	c.seen[[16]byte(digest)] = struct{}{}
	return nil
}

// Decode verifies a message's signature, and only then parses it.
func (c *Codec) Decode(frames [][]byte) (Message, error) {
	at := slices.IndexFunc(frames, func(frame []byte) bool { return bytes.Equal(frame, delimiter) })
	if at < 0 || len(frames) < at+6 {
		return Message{}, errors.New("not a Jupyter message")
	}
	signature, parts := frames[at+1], frames[at+2:at+6]
	if err := c.verify(signature, parts); err != nil {
		return Message{}, err
	}
	var h struct {
		ID   string `json:"msg_id"`
		Type string `json:"msg_type"`
	}
	if err := json.Unmarshal(parts[0], &h); err != nil {
		return Message{}, fmt.Errorf("malformed header: %w", err)
	}
	return Message{Route: frames[:at], ID: h.ID, Type: h.Type, Metadata: parts[2], Content: parts[3], header: parts[0]}, nil
}

// Encode returns the frames of a new message that follows from parent. Its metadata may be nil.
func (c *Codec) Encode(route [][]byte, parent Message, msgType string, metadata map[string]any, content any) ([][]byte, error) {
	head, err := json.Marshal(header{
		ID:       fmt.Sprintf("%s_%d", c.session, c.sent.Add(1)),
		Type:     msgType,
		Session:  c.session,
		Username: "kernel",
		Date:     time.Now().UTC().Format("2006-01-02T15:04:05.000000Z"),
		Version:  ProtocolVersion,
	})
	if err != nil {
		return nil, err
	}
	body, err := json.Marshal(content)
	if err != nil {
		return nil, err
	}
	parts := [][]byte{head, emptyObject, emptyObject, body}
	if metadata != nil {
		if parts[2], err = json.Marshal(metadata); err != nil {
			return nil, err
		}
	}
	if parent.header != nil {
		parts[1] = parent.header
	}
	return slices.Concat(route, [][]byte{delimiter, hex.AppendEncode(nil, c.digest(parts))}, parts), nil
}
