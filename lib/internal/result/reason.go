package result

// A Term is what one feature or column adds to a score.
type Term struct {
	Name  string
	Score float64
}

// A Passage is the text in one column, with what each word adds to a score.
type Passage struct {
	Column, Text string
	Words        []Word
}

// A Word is Text[Start:End].
type Word struct {
	Start, End int
	Score      float64
}

// A Reason divides a score among the features.
type Reason struct {
	For      string
	Score    float64
	Terms    []Term
	Passages []Passage
}
