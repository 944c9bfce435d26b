package cluster

import (
	"bufio"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"runtime"
	"strings"
	"sync"

	"github.com/structpred/structpred/lib/internal/spec"
)

// A worker first writes a line that starts with greeting and ends with its
// build. From then on each request gets one reply.
const greeting = "structpred worker "

// A request opens a job if it has a Kind, and is otherwise a piece of the last that did.
type request struct {
	Kind    string
	OwnBLAS bool // gonum uses the library's kernels, which round otherwise than its own
}

type reply struct {
	Fault    string
	Warnings []string
}

// build identifies the running program, even if its file has been replaced since it started.
var build = sync.OnceValues(func() (string, error) {
	path, err := "/proc/self/exe", error(nil)
	if runtime.GOOS != "linux" {
		if path, err = os.Executable(); err != nil {
			return "", err
		}
	}
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	sum := sha256.New()
	_, err = io.Copy(sum, f)
	return fmt.Sprintf("%.12x", sum.Sum(nil)), err
})

// awaitGreeting returns a worker's build. It skips what a site's prolog prints.
func awaitGreeting(r *bufio.Reader) (string, error) {
	for {
		line, err := r.ReadString('\n')
		if err != nil {
			return "", err
		}
		if _, theirs, ok := strings.Cut(line, greeting); ok {
			return strings.TrimSpace(theirs), nil
		}
	}
}

// A frame has the sizes of a message's head and body, and a checksum of them both.
type frame struct {
	Mark [4]byte
	Head uint32
	Body uint64
	Sum  uint32
}

var (
	mark       = [4]byte{0, 's', 'p', 0}
	errGarbled = errors.New("a message was garbled on its way: leave out srun's options that change a task's output, such as --label and --unbuffered")
)

func checksum(head, body []byte) uint32 {
	return crc32.Update(crc32.ChecksumIEEE(head), crc32.IEEETable, body)
}

// send ends each message with a newline, since Slurm holds a task's output until it sees one.
func send(w io.Writer, head any, body []byte) error {
	encoded, err := spec.Marshal(head)
	if err != nil {
		return err
	}
	// The writer keeps its first error for Flush.
	b := bufio.NewWriter(w)
	_ = binary.Write(b, binary.LittleEndian, frame{mark, uint32(len(encoded)), uint64(len(body)), checksum(encoded, body)})
	_, _ = b.Write(encoded)
	_, _ = b.Write(body)
	_ = b.WriteByte('\n')
	return b.Flush()
}

func receive(r io.Reader, head any) (body []byte, err error) {
	var f frame
	if err := binary.Read(r, binary.LittleEndian, &f); err != nil {
		return nil, err
	}
	if f.Mark != mark {
		return nil, errGarbled
	}
	all := make([]byte, uint64(f.Head)+f.Body+1)
	if _, err := io.ReadFull(r, all); err != nil {
		return nil, err
	}
	encoded, body := all[:f.Head], all[f.Head:len(all)-1]
	if checksum(encoded, body) != f.Sum {
		return nil, errGarbled
	}
	return body, spec.Unmarshal(encoded, head)
}
