package display

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/structpred/structpred/display/internal/plain"
	"github.com/structpred/structpred/lib/sp"
)

const (
	recordKey       = "structpred.record" // in an output's metadata, where sprepl looks for it
	maxRecorded     = 1000
	maxRecordedText = 32767 // the most that a spreadsheet's cell holds
)

// Record shows a value under a name, and keeps it in the notebook with every digit.
// "sprepl sweep" gathers what each run records into one CSV, with a column for each name.
//
// A number, a string or a bool fills one column, as does a time.Duration, in seconds.
// An sp.Estimate has a second for its standard error. An sp.Table, an sp.Report or a
// slice fills one for each of its figures, up to 1,000. Anything else is an error.
func Record(name string, value any) error {
	if strings.TrimSpace(name) == "" {
		return errors.New("cannot record a value without a name")
	}
	var fields recorded
	if err := fields.add(name, value); err != nil {
		return fmt.Errorf("cannot record %s: %w", name, err)
	}
	to, bundle := currentFrontEnd(), textBundle(plain.Escape(name)+": "+plain.Sprint(value))
	switch value.(type) {
	case sp.Table, sp.Report:
		var err error
		if bundle, err = Render(value, to.dev); err != nil {
			return err
		}
	}
	bundle.Metadata[recordKey] = fields
	to.send(Output{Bundle: bundle})
	return nil
}

// recorded is pairs of a name and a value. Values are text, because JSON has no NaN, and rounds large integers.
type recorded [][2]string

func (r *recorded) add(name string, value any) error {
	switch v := value.(type) {
	case sp.Estimate:
		return cmp.Or(r.add(name, v.Mean), r.add(name+" (standard error)", v.StdErr))
	case sp.Table:
		return r.addTable(name, v)
	case sp.Report:
		for _, m := range v.Measures {
			if err := r.add(name+": "+m.Name, m.Value); err != nil {
				return err
			}
		}
		return nil
	case time.Duration:
		return r.add(name, v.Seconds())
	}
	switch v := reflect.ValueOf(value); {
	case v.CanFloat():
		return r.put(name, strconv.FormatFloat(v.Float(), 'g', -1, v.Type().Bits()))
	case v.CanInt(), v.CanUint(), v.Kind() == reflect.Bool, v.Kind() == reflect.String:
		return r.put(name, fmt.Sprint(value))
	case v.Kind() == reflect.Slice || v.Kind() == reflect.Array:
		if strings.Count(name, "[") > maxRecorded { // it holds itself
			return errors.New("it is nested too deeply")
		}
		for i := range v.Len() {
			if err := r.add(fmt.Sprintf("%s[%d]", name, i), v.Index(i).Interface()); err != nil {
				return err
			}
		}
		return nil
	}
	return fmt.Errorf("got %T, want a number, a string, a bool, an sp.Estimate, an sp.Table, an sp.Report or a slice", value)
}

func (r *recorded) addTable(name string, t sp.Table) error {
	if len(t.Cells) != len(t.Rows) {
		return fmt.Errorf("the table has %d rows, and names for %d", len(t.Cells), len(t.Rows))
	}
	for i, row := range t.Cells {
		if len(row) != len(t.Columns) {
			return fmt.Errorf("row %d has %d cells, want %d", i, len(row), len(t.Columns))
		}
		for j, cell := range row {
			if err := r.add(name+": "+t.Rows[i]+", "+t.Columns[j], cell); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *recorded) put(name, text string) error {
	if len(*r) == maxRecorded {
		return fmt.Errorf("it has over %d figures; display.Save writes a large table to a file", maxRecorded)
	}
	if len(text) > maxRecordedText {
		return fmt.Errorf("the text has %d bytes, and the limit is %d", len(text), maxRecordedText)
	}
	*r = append(*r, [2]string{name, text})
	return nil
}
