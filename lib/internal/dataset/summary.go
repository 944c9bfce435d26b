package dataset

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/structpred/structpred/lib/internal/output"
	"github.com/structpred/structpred/lib/internal/result"
)

// Summary describes data whose labels are of the given type.
func (d Data) Summary(labels output.Type) result.Summary {
	s := result.Summary{Title: cmp.Or(d.Name, "Data")}
	s.Add("rows", "%d", d.Len())
	if err := d.Check(); err != nil {
		s.Notes = []string{err.Error()}
		return s
	}
	if counts := d.PartCounts(); counts != nil {
		s.Add("parts", "%d to %d a row", slices.Min(counts), slices.Max(counts))
	}
	switch {
	case d.Source != nil:
	case d.IsSparse():
		values := 0
		for i := range d.Len() {
			values += len(d.X.At(i).Value)
		}
		s.Add("features", "%d, sparse: %.3g a row are not 0%s", d.Width(), float64(values)/float64(d.Len()), firstNames(d.FeatureNames))
	case d.ImageWidth > 0:
		s.Add("features", "%d, an image of %d×%d", d.Width(), d.Width()/d.ImageWidth, d.ImageWidth)
	default:
		s.Add("features", "%d%s", d.Width(), firstNames(d.FeatureNames))
	}
	describeLabels(&s, labels, d.Y, d.LabelNames)
	if o := d.Origin; o != nil && o.Fields != nil && o.LabelColumns != nil {
		s.Add("labels from", "%s", strings.TrimSuffix(strings.TrimPrefix(firstNames(o.LabelColumns), " ("), ")"))
	}
	if source, ok := d.Source.(Describable); ok {
		source.Describe(&s)
	}
	s.Notes = append(s.Notes, d.notes()...)
	return s
}

// notes tells of the rows that were left out of a table, and of the labels of a table
// or of sentences that differ only in their spelling.
func (d Data) notes() (notes []string) {
	origin := cmp.Or(d.Origin, &Origin{})
	switch {
	case origin.Unlabeled == 1:
		notes = append(notes, "1 row of the file has no label, and is left out")
	case origin.Unlabeled > 1:
		notes = append(notes, fmt.Sprintf("%d rows of the file have no label, and are left out", origin.Unlabeled))
	}
	if origin.Fields == nil && d.Source == nil {
		return notes
	}
	seen := map[string]string{}
	for _, name := range d.LabelNames {
		key := strings.TrimSuffix(strings.ToLower(norm.NFKC.String(name)), ".")
		if other, ok := seen[key]; ok {
			return append(notes, fmt.Sprintf("%q and %q are taken for different labels", other, name))
		}
		seen[key] = name
	}
	return notes
}

func describeLabels(s *result.Summary, labels output.Type, ys []any, names []string) {
	switch labels {
	case output.Set:
		total := 0
		for _, y := range ys {
			total += output.SizeOf(y.([]bool))
		}
		sets := output.Subsets(len(ys[0].([]bool)))
		unique, _ := sets.Distinct(ys)
		s.Add("labels", "%d%s", sets.Shape.Size, firstNames(names))
		s.Add("label sets", "%d distinct, of mean size %.3g", len(unique), float64(total)/float64(len(ys)))
	case output.Class:
		s.Add("classes", "%d%s", max(slices.Max(output.As[int](ys))+1, len(names)), firstNames(names))
	case output.Ranking:
		s.Add("ranked items", "%d%s", len(ys[0].([]int)), firstNames(names))
	case output.Real:
		reals := output.As[float64](ys)
		s.Add("labels", "reals from %.4g to %.4g", slices.Min(reals), slices.Max(reals))
	default:
		s.Add("labels", "%s%s", strings.ReplaceAll(string(labels), string(output.Any), "any"), firstNames(names))
	}
}

// firstNames returns a few names in parentheses, or nothing if there are none.
func firstNames(names []string) string {
	const shown = 10
	switch {
	case len(names) == 0:
		return ""
	case len(names) > shown:
		names = append(slices.Clip(names[:shown/2]), "…")
	}
	return " (" + strings.Join(names, ", ") + ")"
}
