//go:build unix

package atomicfile

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

func text(s string) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, s)
		return err
	}
}

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func wantFile(t *testing.T, path, content string, mode fs.FileMode) {
	t.Helper()
	got, err := os.ReadFile(path)
	info, statErr := os.Lstat(path)
	must(t, err, statErr)
	if string(got) != content || info.Mode() != mode {
		t.Errorf("%s holds %q with mode %v, want %q with %v", path, got, info.Mode(), content, mode)
	}
}

func wantOnly(t *testing.T, want ...string) {
	t.Helper()
	if got, _ := filepath.Glob("*"); !slices.Equal(got, want) {
		t.Errorf("the folder holds %q, want %q", got, want)
	}
}

func TestModes(t *testing.T) {
	t.Chdir(t.TempDir())
	defer syscall.Umask(syscall.Umask(0o027))
	long := strings.Repeat("n", 255)
	must(t, Write(long, text("new")))
	wantFile(t, long, "new", 0o640)
	for _, mode := range []fs.FileMode{0o600, 0o666, 0o755} {
		must(t, os.Chmod(long, mode), Write(long, text(mode.String())))
		wantFile(t, long, mode.String(), mode)
	}
	wantOnly(t, long)
}

func TestLinksAreFollowed(t *testing.T) {
	t.Chdir(t.TempDir())
	defer syscall.Umask(syscall.Umask(0o022))
	must(t, os.MkdirAll("a/b", 0o777), os.Symlink("a/b", "short"), os.Symlink("../real", "a/b/up"), os.Symlink("short/up", "link"))
	for _, content := range []string{"dangling", "there"} {
		must(t, Write("link", text(content)))
		wantFile(t, "a/real", content, 0o644)
	}
	must(t, os.Symlink("loop", "loop"))
	if err := Write("loop", text("")); !errors.Is(err, syscall.ELOOP) {
		t.Errorf("a loop gives %v", err)
	}
	wantOnly(t, "a", "link", "loop", "short")
}

func TestFailureChangesNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("file", []byte("old"), 0o600))

	var limit syscall.Rlimit
	must(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit))
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 20, Max: limit.Max}))
	err := Write("file", text(strings.Repeat("x", 2<<20)))
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit))
	if want := "cannot write file: file too large"; err == nil || err.Error() != want {
		t.Errorf("without room: got %v, want %s", err, want)
	}

	if err := Write("file", func(io.Writer) error { return io.ErrNoProgress }); !errors.Is(err, io.ErrNoProgress) {
		t.Errorf("got %v, want the writer's error", err)
	}
	func() {
		defer func() { _ = recover() }()
		_ = Write("file", func(io.Writer) error { panic("half way") })
	}()
	if err := Write("missing/file", text("")); !os.IsNotExist(err) {
		t.Errorf("a missing folder gives %v", err)
	}
	if err := Write(".", text("")); err == nil || !strings.Contains(err.Error(), "is a folder") {
		t.Errorf("a folder gives %v", err)
	}
	wantFile(t, "file", "old", 0o600)
	wantOnly(t, "file")
}

func TestPipeIsWrittenInPlace(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, syscall.Mkfifo("pipe", 0o600))
	reader, err := os.OpenFile("pipe", os.O_RDONLY|syscall.O_NONBLOCK, 0)
	must(t, err)
	defer reader.Close()
	must(t, Write("pipe", text("through")))
	if got, err := io.ReadAll(reader); string(got) != "through" {
		t.Errorf("read %q, %v", got, err)
	}
}

func TestOwnersAndRights(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("file", []byte("old"), 0o600))
	if os.Getuid() == 0 {
		const nobody = 65534
		must(t, os.Chown(".", nobody, nobody), os.Chown("file", nobody, nobody), Write("file", text("old")))
		info, err := os.Stat("file")
		must(t, err)
		if stat := info.Sys().(*syscall.Stat_t); stat.Uid != nobody || stat.Gid != nobody {
			t.Errorf("the file now belongs to %d:%d", stat.Uid, stat.Gid)
		}
		must(t, syscall.Seteuid(nobody)) // root may write anything
		defer func() { must(t, syscall.Seteuid(0)) }()
	}
	must(t, os.Chmod("file", 0o400))
	if err := Write("file", text("new")); !os.IsPermission(err) {
		t.Errorf("a read-only file gives %v", err)
	}
	wantFile(t, "file", "old", 0o400)

	must(t, os.Chmod("file", 0o600), os.Chmod(".", 0o500), Write("file", text("new")), os.Chmod(".", 0o700))
	wantFile(t, "file", "new", 0o600)
}
