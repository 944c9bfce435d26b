package worker

import "os"

// A standardStream is os.Stdout or os.Stderr. Cells get a duplicate of it, so that
// one which closes the stream does not silence the rest.
type standardStream struct {
	variable **os.File
	original *os.File
	lent     *os.File // the value that cells hold
}

func lend(variable **os.File) *standardStream {
	s := &standardStream{variable: variable, original: *variable, lent: new(os.File)}
	*variable = s.lent
	return s
}

// reopen undoes a Close, and the assignment of a file that has since been closed.
// The *os.File stays the same, so that writers made by earlier cells work again.
func (s *standardStream) reopen() error {
	if isClosed(*s.variable) {
		*s.variable = s.lent
	}
	if !isClosed(s.lent) {
		return nil
	}
	f, err := duplicate(s.original)
	if err == nil {
		*s.lent = *f
	}
	return err
}

func isClosed(f *os.File) bool {
	if f == nil || *f == (os.File{}) {
		return true
	}
	conn, err := f.SyscallConn()
	return err != nil || conn.Control(func(uintptr) {}) != nil
}
