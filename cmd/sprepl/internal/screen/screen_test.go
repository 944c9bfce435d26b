package screen

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/color"
	"image/png"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/mattn/go-sixel"

	"github.com/structpred/structpred/display"
)

func text(s string) display.Bundle { return display.Bundle{Data: map[string]string{"text/plain": s}} }

// onFiles returns what a Screen writes to two ordinary files.
func onFiles(t *testing.T, use func(*Screen)) (stdout, stderr string) {
	t.Helper()
	var files [2]*os.File
	for i := range files {
		f, err := os.Create(filepath.Join(t.TempDir(), "stream"))
		if err != nil {
			t.Fatal(err)
		}
		defer f.Close()
		files[i] = f
	}
	use(New(files[0], files[1], Graphics{Protocol: Kitty}))
	out, _ := os.ReadFile(files[0].Name())
	err, _ := os.ReadFile(files[1].Name())
	return string(out), string(err)
}

func TestFilesGetPlainTextAndFewUpdates(t *testing.T) {
	stdout, stderr := onFiles(t, func(s *Screen) {
		s.Stdout("no newline")
		for i, value := range []string{"first", "middle", "last"} {
			s.Display(display.Output{Bundle: text(value), ID: "slot", Update: i > 0})
			s.Display(display.Output{Bundle: text("fit " + value), ID: "bar", Progress: true})
		}
		s.EndCell()
		s.Error("failed")
	})
	if stdout != "no newline\nfirst\nlast\n" || stderr != "fit first\nfailed\n" {
		t.Errorf("got %q and %q", stdout, stderr)
	}
}

func TestHeldOutputIsBoundedAndSaysSo(t *testing.T) {
	var previewed string
	stdout, stderr := onFiles(t, func(s *Screen) {
		release := s.Hold(func(line string) { previewed = line })
		s.Stdout(strings.Repeat("\n", maxBacklog))
		s.Stdout("one\ntwo\n")
		release()
	})
	if len(stdout) != maxBacklog || !strings.Contains(stderr, "8 more bytes") || previewed != "two" {
		t.Errorf("got %d bytes, %q, and the preview %q", len(stdout), stderr, previewed)
	}
}

func TestSixelFitsTheWindowAndIsOnWhite(t *testing.T) {
	picture := image.NewNRGBA(image.Rect(0, 0, 1200, 600)) // black on the left, clear on the right
	for i := range 600 * 600 {
		picture.Set(i%600, i/600, color.Black)
	}
	var file bytes.Buffer
	if err := png.Encode(&file, picture); err != nil {
		t.Fatal(err)
	}
	bundle := display.Bundle{Data: map[string]string{"image/png": base64.StdEncoding.EncodeToString(file.Bytes())}}
	codes, rows, err := Graphics{Protocol: Sixel, Cell: image.Pt(10, 20)}.encode(bundle, 1, 25, 24)
	if err != nil {
		t.Fatal(err)
	}
	var drawn image.Image
	if err := sixel.NewDecoder(strings.NewReader(codes)).Decode(&drawn); err != nil {
		t.Fatal(err)
	}
	left, _, _, _ := drawn.At(20, 60).RGBA()
	right, _, _, _ := drawn.At(220, 60).RGBA()
	if size := drawn.Bounds().Size(); rows != 6 || size != image.Pt(240, 120) || left > 0x1000 || right < 0xf000 {
		t.Errorf("got %v pixels over %d rows, with red %#x and %#x", size, rows, left, right)
	}
}

func TestALargePictureReachesITerm2InParts(t *testing.T) {
	file := bytes.Repeat([]byte("picture"), 300_000)
	var payload string
	sequences := strings.SplitAfter(iTerm2Picture(file, 9), "\a")
	for _, sequence := range sequences {
		if part, ok := strings.CutPrefix(sequence, "\x1b]1337;FilePart="); ok && len(sequence) <= 1<<20 {
			payload += strings.TrimSuffix(part, "\a")
		}
	}
	got, err := base64.StdEncoding.DecodeString(payload)
	opening := regexp.MustCompile(`^\x1b]1337;MultipartFile=.*inline=1`)
	if err != nil || !bytes.Equal(got, file) || !opening.MatchString(sequences[0]) || sequences[len(sequences)-2] != "\x1b]1337;FileEnd\a" {
		t.Errorf("got %d bytes after %q, %v", len(got), sequences[0], err)
	}
}
