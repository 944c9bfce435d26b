package serve

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/structpred/structpred/lib/internal/conll"
	"github.com/structpred/structpred/lib/internal/learner"
	"github.com/structpred/structpred/lib/internal/reading"
)

// eachSentence is eachBlock for a tagger or a parser.
func eachSentence(ctx context.Context, a *learner.Annotator, name string, content io.Reader, o reading.Options, visit func(*conll.Block, any) error) error {
	format, err := o.ForSentences()
	if err != nil {
		return err
	}
	if o.Words.Extra != nil || o.LabelColumns != nil || o.Labels != nil {
		return errors.New("the model knows its own columns and labels: leave out FeatureColumns, LabelColumns and LabelNames")
	}
	return a.Annotate(cmp.Or(o.Context, ctx), name, content, format, o.Words.Own, visit)
}

func fileOfSentences(ctx context.Context, a *learner.Annotator, name string, content io.Reader, o reading.Options) (learner.Predictions, error) {
	var zs []any
	err := eachSentence(ctx, a, name, content, o, func(_ *conll.Block, z any) error {
		if z != nil {
			zs = append(zs, z)
		}
		return nil
	})
	if err != nil {
		return learner.Predictions{}, err
	}
	return learner.Predictions{Outputs: zs}, nil
}

// streamSentences writes the input back with its predicted columns filled in.
func streamSentences(ctx context.Context, a *learner.Annotator, out io.Writer, content io.Reader, job Job) error {
	if job.Probabilities || len(job.Carry) > 0 {
		return errors.New("sentences come back with all their columns, and without probabilities")
	}
	buffered := bufio.NewWriter(out)
	err := eachSentence(ctx, a, job.Name, content, job.Read, func(b *conll.Block, z any) error { return a.Write(buffered, b, z) })
	return cmp.Or(err, buffered.Flush())
}
