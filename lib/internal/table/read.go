package table

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/structpred/structpred/lib/internal/datafile"
)

// Require makes a request ask for the cells of the fields.
func Require(r *datafile.Request, fields []Field) {
	r.Raw, r.Features, r.Optional, r.FeatureCount = true, nil, nil, 0
	for _, f := range fields {
		if f.Kind.IsFeature() {
			r.Features = append(r.Features, f.Name)
		} else {
			r.Optional = append(r.Optional, f.Name)
		}
		for _, mark := range f.Gaps {
			if !slices.Contains(r.Gaps, mark) {
				r.Gaps = append(r.Gaps, mark)
			}
		}
	}
}

// Read reads the cells of a file as the fields, by name. A field that is no
// feature may be absent, and is then all gaps.
func Read(file *datafile.Table, fields []Field) (*Table, error) {
	if file.Cells == nil {
		return nil, file.Error(errors.New("the file has no named columns, but the training data was a table of them"))
	}
	names := make([]string, len(fields))
	for j, f := range fields {
		names[j] = f.Name
	}
	places, err := file.Find(names)
	if err != nil {
		return nil, err
	}
	var lacking []string
	for j, f := range fields {
		if places[j] < 0 && f.Kind.IsFeature() {
			lacking = append(lacking, f.Name)
		}
	}
	if lacking != nil {
		return nil, file.Lacks(lacking)
	}
	t := &Table{Columns: make([]Column, len(fields))}
	for j, f := range fields {
		if places[j] < 0 {
			t.Columns[j] = Column{Field: f, Texts: make([]string, file.Len())}
		} else if t.Columns[j], err = convert(file.Cells[places[j]], f); err != nil {
			return nil, err
		}
	}
	return t, file.SettleNumbers()
}

func convert(cells *datafile.Cells, f Field) (c Column, err error) {
	c.Field = f
	if len(cells.Gaps) == 0 {
		cells.Gaps = f.Gaps
	}
	switch f.Kind {
	case Number:
		cells.Unit = f.Unit
		c.Numbers, err = cells.Numbers()
	case Boolean:
		c.Numbers, err = cells.Booleans()
	case Date:
		c.Numbers, c.Order, err = cells.Dates(f.Order)
	case Category:
		c.Codes, c.Values, err = cells.Categories()
		c.mergeSpellings()
	default:
		c.Texts, err = cells.Texts()
	}
	return c, err
}

// mergeSpellings makes one category of MALE, Male and male, spelt as most cells
// spell it. It leaves alone a column in which case could have a meaning, as it
// has in the genotypes Aa and AaBb.
func (c *Column) mergeSpellings() {
	spellings := map[string][]int32{}
	for code, value := range c.Values {
		key := datafile.Spelling(value)
		if strings.HasPrefix(value, "0") && !strings.HasPrefix(value, "0.") {
			key = strings.ToLower(value) // 038 is not 38
		}
		spellings[key] = append(spellings[key], int32(code))
	}
	if len(spellings) == len(c.Values) {
		return
	}
	counts, merged := make([]int, len(c.Values)), make([]int32, len(c.Values))
	for _, code := range c.Codes {
		if code >= 0 {
			counts[code]++
		}
	}
	for _, codes := range spellings {
		commonest := slices.MaxFunc(codes, func(a, b int32) int { return cmp.Compare(counts[a], counts[b]) })
		for _, code := range codes {
			if merged[code] = commonest; len(codes) > 1 && meaningfulCase.MatchString(c.Values[code]) {
				return
			}
		}
	}
	for i, code := range c.Codes {
		if code >= 0 {
			c.Codes[i] = merged[code]
		}
	}
}

var meaningfulCase = regexp.MustCompile(`^\pL\pL?$|\p{Ll}\p{Lu}|\p{Lu}{2}\p{Ll}`)

// Ordered returns the fields with their dates in the given order, if that is known.
func Ordered(fields []Field, order datafile.DateOrder) []Field {
	fields = slices.Clone(fields)
	for j := range fields {
		fields[j].Order = cmp.Or(order, fields[j].Order)
	}
	return fields
}
