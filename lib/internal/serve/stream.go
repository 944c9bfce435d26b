package serve

import (
	"bytes"
	"context"
	"encoding/csv"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/structpred/structpred/lib/internal/learner"
	"github.com/structpred/structpred/lib/internal/model"
	"github.com/structpred/structpred/lib/internal/output"
	"github.com/structpred/structpred/lib/internal/progress"
	"github.com/structpred/structpred/lib/internal/reading"
)

// A Job says what Stream reads, and what it writes besides the predictions.
type Job struct {
	Name          string // of the input, for errors
	Read          reading.Options
	Carry         []string // columns to copy from the input
	Probabilities bool
}

// Stream writes CSV with a row for each input in content, a block at a time.
// After an error, it has written only whole blocks.
func Stream(ctx context.Context, m *model.Model, out io.Writer, content io.Reader, job Job) (notes []string, err error) {
	if a, ok := m.Predictor.(*learner.Annotator); ok {
		return nil, streamSentences(ctx, a, out, content, job)
	}
	if job.Probabilities {
		if _, err := m.Calibration(ctx); err != nil {
			return nil, err
		}
	}
	job.Read.Carry = job.Carry
	started := false
	return eachBlock(ctx, m, job.Name, content, job.Read, func(b block) error {
		records, err := job.records(ctx, m, b)
		if err != nil {
			return err
		}
		if started {
			records = records[1:]
		}
		started = true
		return write(out, records)
	})
}

// records returns the header, and the rows of a block.
func (job Job) records(ctx context.Context, m *model.Model, b block) (records [][]string, err error) {
	records = make([][]string, 1+len(b.Outputs))
	column := func(name string, cell func(i int) string) {
		records[0] = append(records[0], inert(name))
		for i := range b.Outputs {
			records[1+i] = append(records[1+i], inert(cell(i)))
		}
	}
	lineOf := func(i int) int { return i }
	if b.inputs.PartWidth > 0 {
		groups, err := b.file.Groups()
		if err != nil {
			return nil, err
		}
		lineOf = func(i int) int { return groups[i][0] }
	}
	for _, c := range b.file.Carried {
		column(c.Name, func(i int) string { return c.At(lineOf(i)) })
	}
	column("prediction", func(i int) string { return answerOf(m.Loss, b.Outputs[i]).Text })
	if !job.Probabilities {
		return records, nil
	}
	p, _, err := m.Probabilities(progress.Quiet(ctx), b.inputs) // its notes came with the predictions
	if err != nil {
		return nil, err
	}
	for k := range p[0] {
		column("p_"+output.NameOf(k, m.Train.LabelNames), func(i int) string { return strconv.FormatFloat(p[i][k], 'g', 6, 64) })
	}
	return records, nil
}

// write hands out the records in one piece. It puts quotes around a lone empty
// cell, since readers skip an empty line.
func write(out io.Writer, records [][]string) error {
	var text bytes.Buffer
	w := csv.NewWriter(&text)
	for _, record := range records {
		if len(record) == 1 && record[0] == "" {
			w.Flush()
			text.WriteString(`""`)
		}
		if err := w.Write(record); err != nil {
			return err
		}
	}
	w.Flush()
	_, err := text.WriteTo(out)
	return err
}

var number = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$`)

// inert puts an apostrophe before what a spreadsheet would run as a formula.
func inert(cell string) string {
	if start := strings.TrimLeft(cell, " \t\r\n"); start != "" && strings.IndexByte("=+-@", start[0]) >= 0 && !number.MatchString(start) {
		return "'" + cell
	}
	return cell
}
