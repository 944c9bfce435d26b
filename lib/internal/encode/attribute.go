package encode

import (
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/structpred/structpred/lib/internal/dataset"
	"github.com/structpred/structpred/lib/internal/result"
	"github.com/structpred/structpred/lib/internal/rows"
	"github.com/structpred/structpred/lib/internal/table"
)

// Attribute gives a column the sum of its features' terms, except that a text
// divides its own among its words. The source must be one that e has encoded.
func (e *Encoder) Attribute(one dataset.Source, terms rows.Row) (named []result.Term, passages []result.Passage) {
	sources, _ := e.bind(one.(Source).Table)
	for _, s := range sources {
		from, _ := slices.BinarySearch(terms.Index, int32(s.block.From))
		to, _ := slices.BinarySearch(terms.Index, int32(s.block.To))
		own := rows.Row{Index: terms.Index[from:to], Value: terms.Value[from:to]}
		term := result.Term{Name: s.block.Name + " = " + s.column.Text(0), Score: floats.Sum(own.Value)}
		switch {
		case s.column.Gap(0):
			term.Name = s.block.Name + " is missing"
		case s.block.Text != nil:
			p := s.passage(own)
			named, passages = append(named, wordTerms(p)...), append(passages, p)
			continue
		}
		if to > from {
			named = append(named, term)
		}
	}
	return named, passages
}

func (s source) passage(terms rows.Row) result.Passage {
	p := result.Passage{Column: s.block.Name, Text: s.column.Texts[0]}
	for _, share := range s.block.Text.Shares(p.Text, func(feature int) float64 {
		k, _ := slices.BinarySearch(terms.Index, int32(s.block.From+feature))
		return terms.Value[k]
	}) {
		p.Words = append(p.Words, result.Word(share))
	}
	return p
}

// wordTerms adds up the occurrences of each word.
func wordTerms(p result.Passage) (terms []result.Term) {
	places := map[string]int{}
	for _, w := range p.Words {
		word := strings.ToLower(p.Text[w.Start:w.End])
		if _, seen := places[word]; !seen {
			places[word], terms = len(terms), append(terms, result.Term{Name: "“" + word + "”"})
		}
		terms[places[word]].Score += w.Score
	}
	return terms
}

// Texts returns a copy of the first column of text, or nil.
func (s Source) Texts() []string {
	for _, c := range s.Table.Columns {
		if c.Kind == table.Text {
			return slices.Clone(c.Texts)
		}
	}
	return nil
}
