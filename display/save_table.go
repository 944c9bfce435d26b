package display

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"strconv"

	"github.com/structpred/structpred/display/internal/results"
	"github.com/structpred/structpred/display/internal/tabular"
)

func encodeTable(v any, extension string) ([]byte, error) {
	sheet, err := sheetOf(v, extension == ".csv")
	switch {
	case err != nil:
		return nil, err
	case len(sheet.Right) == 0:
		return nil, errors.New("the table has no columns")
	case extension == ".csv":
		return sheet.CSV()
	case extension == ".md":
		return sheet.Markdown(), nil
	}
	return sheet.LaTeX(), nil
}

// sheetOf returns the whole of a table, with its numbers exact or as they are shown.
func sheetOf(v any, exact bool) (tabular.Sheet, error) {
	for range maxDepth {
		if r := reflect.ValueOf(v); r.Kind() == reflect.Pointer && r.IsNil() {
			break
		}
		switch t := canonical(v).(type) {
		case Displayer:
			v = t.Display()
		case Table:
			table, err := t.cells(math.MaxInt, math.MaxInt, func(cell any) (string, bool) { return wholeText(cell, exact) })
			return tabular.Sheet{Title: t.Title, Table: table}, err
		default:
			return results.Sheet(t, exact)
		}
	}
	return results.Sheet(v, exact)
}

// wholeText is cellText without the limits of a screen.
func wholeText(cell any, exact bool) (text string, number bool) {
	v := reflect.ValueOf(cell)
	switch _, named := cell.(fmt.Stringer); {
	case cell == nil:
		return "", false
	case named || !v.CanFloat():
		return fmt.Sprint(cell), v.CanInt() || v.CanUint()
	case exact:
		return strconv.FormatFloat(v.Float(), 'g', -1, v.Type().Bits()), true
	}
	return cellText(cell)
}
