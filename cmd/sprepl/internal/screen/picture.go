package screen

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"fmt"
	"image"
	"image/png"
	"math"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/ansi/iterm2"
	"github.com/charmbracelet/x/ansi/kitty"
	"github.com/mattn/go-sixel"
	"golang.org/x/image/draw"

	"github.com/structpred/structpred/display"
)

// encode returns the escape codes that draw a bundle's picture within a window, and
// the number of rows that it covers. Kitty knows the picture by id.
func (g Graphics) encode(b display.Bundle, id, columns, rows int) (codes string, height int, err error) {
	file, err := base64.StdEncoding.DecodeString(b.Data["image/png"])
	if err != nil {
		return "", 0, err
	}
	picture, err := png.Decode(bytes.NewReader(file))
	if err != nil {
		return "", 0, err
	}
	// A picture has more pixels than it takes on the page, to be sharp on dense screens.
	pixels := picture.Bounds().Size()
	aspect := float64(pixels.X) / float64(pixels.Y)
	page, _ := b.Metadata["image/png"].(map[string]any)
	pageHeight, _ := page["height"].(float64)
	cell := cmp.Or(g.Cell, usualCell)
	tall := min(
		math.Ceil(cmp.Or(pageHeight, float64(pixels.Y))/float64(usualCell.Y))*float64(cell.Y),
		float64((rows-2)*cell.Y),
		float64((columns-1)*cell.X)/aspect,
	)
	if g.Largest != (image.Point{}) {
		tall = min(tall, float64(g.Largest.Y), float64(g.Largest.X)/aspect)
	}
	height = max(1, int(tall)/cell.Y)

	var text strings.Builder
	switch g.Protocol {
	case Sixel:
		tall := max(6, height*cell.Y/6*6) // sixels come in bands of six
		err = sixel.NewEncoder(&text).Encode(onWhite(picture, image.Pt(max(1, int(float64(tall)*aspect)), tall)))
	case Kitty:
		// Older kittys do not work out the columns from the rows, and shrink a picture coarsely.
		width := max(1, int(math.Round(float64(height*cell.Y)*aspect/float64(cell.X))))
		if g.Cell != (image.Point{}) && height*cell.Y < pixels.Y {
			pixels = image.Pt(width*cell.X, height*cell.Y)
		}
		err = kitty.EncodeGraphics(&text, onWhite(picture, pixels), &kitty.Options{
			Action: kitty.TransmitAndPut, Transmission: kitty.Direct, Format: kitty.PNG, Chunk: true, Quiet: 2, ID: id,
			Rows: height, Columns: width,
		})
	default:
		var opaque bytes.Buffer
		err = png.Encode(&opaque, onWhite(picture, pixels))
		text.WriteString(iTerm2Picture(opaque.Bytes(), height))
	}
	return text.String(), height, err
}

// kittyDelete removes a picture and frees its data.
func kittyDelete(id int) string {
	return ansi.KittyGraphics(nil, "a=d", "d=I", fmt.Sprint("i=", id), "q=2")
}

// iTerm2Picture sends a file in parts only if it must, since older terminals know no parts.
func iTerm2Picture(file []byte, rows int) string {
	const longest = 1<<20 - 1024 // a whole sequence may have 1 MiB
	whole := iterm2.File{Inline: true, Size: int64(len(file)), Height: iterm2.Cells(rows)}
	payload := base64.StdEncoding.AppendEncode(nil, file)
	if len(payload) <= longest {
		whole.Content = payload
		return ansi.ITerm2(whole)
	}
	codes := ansi.ITerm2(iterm2.MultipartFile(whole))
	for part := range slices.Chunk(payload, longest) {
		codes += ansi.ITerm2(iterm2.FilePart{Content: part})
	}
	return codes + ansi.ITerm2(iterm2.FileEnd{})
}

// onWhite scales a picture onto paper, since a terminal's background is unknown.
func onWhite(picture image.Image, size image.Point) image.Image {
	paper := image.NewRGBA(image.Rectangle{Max: size})
	draw.Draw(paper, paper.Rect, image.White, image.Point{}, draw.Src)
	if size == picture.Bounds().Size() {
		draw.Draw(paper, paper.Rect, picture, picture.Bounds().Min, draw.Over)
	} else {
		draw.CatmullRom.Scale(paper, paper.Rect, picture, picture.Bounds(), draw.Over, nil)
	}
	return paper
}
