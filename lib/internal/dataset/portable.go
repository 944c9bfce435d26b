package dataset

import (
	"github.com/structpred/structpred/lib/internal/output"
	"github.com/structpred/structpred/lib/internal/rows"
	"github.com/structpred/structpred/lib/internal/spec"
)

var sources = spec.Registry{Of: "source"}

// RegisterSource lets a kind of Source, which must be plain data, go to another process. Call it from init.
func RegisterSource(kind string, example Source) { sources.Add(kind, example) }

// Portable is data, whose labels are of the given type, that can go to another process of this program.
type Portable struct {
	Data Data
	Type output.Type
}

type portable struct {
	X      rows.Portable
	Source spec.Record
	Labels output.Stored
	Header Header
}

// MarshalCBOR refuses inputs that depend on a user's function.
func (p Portable) MarshalCBOR() (_ []byte, err error) {
	w := portable{X: rows.PortableOf(p.Data.X), Labels: p.Type.Portable(p.Data.Y), Header: p.Data.Header}
	if p.Data.Source != nil {
		if w.Source, err = sources.Pack(p.Data.Source); err != nil {
			return nil, err
		}
	}
	return spec.Marshal(w)
}

// UnmarshalCBOR undoes MarshalCBOR.
func (p *Portable) UnmarshalCBOR(data []byte) error {
	var w portable
	if err := spec.Unmarshal(data, &w); err != nil {
		return err
	}
	*p = Portable{Data{Inputs{X: w.X.Rows()}, w.Labels.Values, w.Header}, w.Labels.Type}
	if w.Source.Kind == "" {
		return nil
	}
	source, err := sources.Build(w.Source)
	p.Data.Source, _ = source.(Source)
	return err
}
