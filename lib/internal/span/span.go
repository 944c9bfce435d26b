// Package span reads typed spans from tags and writes them back, measures them as
// conlleval does, and chooses the spans that are best for a corpus's F1.
package span

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A Span covers the words from Start up to, but not including, End.
type Span struct{ Start, End, Type int }

// A role is the place that a tag gives its word in a span.
type role int

const (
	outside role = iota
	begin
	inside
	end
	single
	roles
)

// prefixes has BIOES, and the other letters of BILOU and BMES.
var prefixes = map[string]role{"B": begin, "I": inside, "M": inside, "E": end, "L": end, "S": single, "U": single}

// A Scheme says what numbered tags mean.
type Scheme struct {
	Types []string // sorted

	roles   []role       // of each tag
	types   []int        // of each tag
	tags    [][roles]int // for each type and role; −1 if there is none
	outside int
}

// NewScheme returns the scheme of tags such as O, B-PER and I-PER.
func NewScheme(tags []string) (*Scheme, error) {
	s := &Scheme{roles: make([]role, len(tags)), types: make([]int, len(tags)), outside: -1}
	typeNames := make([]string, len(tags))
	for i, tag := range tags {
		if strings.EqualFold(tag, "O") {
			s.outside = i
			continue
		}
		letter, name := tag, ""
		if len(tag) > 2 && (tag[1] == '-' || tag[1] == '_') {
			letter, name = tag[:1], tag[2:]
		}
		if s.roles[i], typeNames[i] = prefixes[strings.ToUpper(letter)], name; s.roles[i] == outside {
			return nil, fmt.Errorf("the tag %q marks no span: want O, or B, I, E or S before a type, as in B-PER", tag)
		}
		switch at := slices.IndexFunc(s.Types, func(t string) bool { return strings.EqualFold(t, name) }); {
		case at < 0:
			s.Types = append(s.Types, name)
		case s.Types[at] != name:
			return nil, fmt.Errorf("the types %q and %q differ only in their letters' case: spell them alike", s.Types[at], name)
		}
	}
	if len(s.Types) == 0 {
		return nil, errors.New("no tag marks a span: want tags such as B-PER")
	}
	slices.Sort(s.Types)
	s.tags = slices.Repeat([][roles]int{{-1, -1, -1, -1, -1}}, len(s.Types))
	for i, r := range s.roles {
		if r != outside {
			s.types[i], _ = slices.BinarySearch(s.Types, typeNames[i])
			s.tags[s.types[i]][r] = i
		}
	}
	return s, nil
}

// HasOutside reports whether a word can be in no span. In segmentation it cannot.
func (s *Scheme) HasOutside() bool { return s.outside >= 0 }

// Spans reads tags as conlleval does: a tag that cannot continue a span opens one.
func (s *Scheme) Spans(tags []int) []Span {
	var spans []Span
	open := false
	for t, tag := range tags {
		r := s.roles[tag]
		switch {
		case r == outside:
		case open && (r == inside || r == end) && spans[len(spans)-1].Type == s.types[tag]:
			spans[len(spans)-1].End++
		default:
			spans = append(spans, Span{t, t + 1, s.types[tag]})
		}
		open = r == begin || r == inside
	}
	return spans
}

// spelling returns the tags of the first, the inner and the last words of a span,
// each −1 if the scheme lacks it.
func (s *Scheme) spelling(typ, length int) (first, inner, last int) {
	tags := s.tags[typ]
	first, inner, last = tags[begin], tags[inside], tags[end]
	marksEnds := last >= 0 || tags[single] >= 0
	if first < 0 { // IO and IOE have no B
		first = inner
	}
	if !marksEnds {
		last = inner
	}
	switch {
	case length > 1:
		return first, inner, last
	case !marksEnds:
		last = first
	case tags[single] >= 0 || tags[begin] >= 0:
		last = tags[single]
	}
	return last, inner, last
}

// CanWrite reports whether the scheme has the tags for a span of a type and length.
func (s *Scheme) CanWrite(typ, length int) bool {
	first, inner, last := s.spelling(typ, length)
	return first >= 0 && last >= 0 && (length <= 2 || inner >= 0)
}

// Tags writes disjoint spans, which CanWrite allows, as the tags of n words.
func (s *Scheme) Tags(spans []Span, n int) []int {
	tags := slices.Repeat([]int{max(s.outside, 0)}, n)
	for _, sp := range spans {
		first, inner, last := s.spelling(sp.Type, sp.End-sp.Start)
		for t := sp.Start; t < sp.End; t++ {
			tags[t] = inner
		}
		tags[sp.Start], tags[sp.End-1] = first, last
	}
	return tags
}
