package table

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/structpred/structpred/lib/internal/datafile"
)

func write(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "data")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func infer(t *testing.T, content string, r datafile.Request, choices Choices) (*Table, error) {
	r.Raw = true
	file, err := datafile.Read(write(t, content), r)
	if err != nil {
		return nil, err
	}
	return Infer(file, choices)
}

// dump writes each column with its first cells.
func dump(t *Table, err error) string {
	if err != nil {
		return "error: " + err.Error()
	}
	var columns []string
	for _, c := range t.Columns {
		var cells []string
		for i := range min(c.Len(), 4) {
			cells = append(cells, c.Text(i))
		}
		columns = append(columns, fmt.Sprintf("%s %v [%s]", c.Name, c.Kind, strings.Join(cells, "|")))
	}
	return strings.Join(columns, ", ")
}

func check(t *testing.T, name, got, want string) {
	t.Helper()
	part, wantsError := strings.CutPrefix(want, "error: ")
	if got != want && (!wantsError || !strings.HasPrefix(got, "error: ") || !strings.Contains(got, part)) {
		t.Errorf("%s:\n got %s\nwant %s", name, got, want)
	}
}

func series(format string, n int) (cells []string) {
	for i := range n {
		cells = append(cells, fmt.Sprintf(format, i))
	}
	return cells
}

func TestInferKinds(t *testing.T) {
	cells := func(list string) []string { return strings.Split(list, "|") }
	for _, c := range []struct {
		name  string
		cells []string
		want  string
	}{
		{"x", cells("1.5||NA|-2"), "number [1.5|||-2]"},
		{"x", cells("1|-|None|2"), "number [1|||2]"},
		{"x", cells("$1,200.50|-$3|$1,000"), "number [1200.5|-3|1000]"},
		{"x", cells("45%|0|2.5 %"), "number [0.45|0|0.025]"},
		{"x", cells("40mm|39.1mm|41 mm|42"), "number [40|39.1|41|42]"},
		{"x", cells("39.1 mm|41 mm|4 cm"), `error: line 4: column x is "4 cm"`},
		{"x", cells("3.91E+01|4.2e1"), "number [39.1|42]"},
		{"x", cells("3A|4A|3A"), "category [3A|4A|3A]"},
		{"x", cells("MALE|Male|female|Male"), "category [Male|Male|female|Male]"},
		{"x", cells("AABB|aabb|AaBb"), "category [AABB|aabb|AaBb]"},
		{"x", cells("038|38|038|38"), "category [038|38|038|38]"},
		{"x", cells("45%|3"), `error: line 3: column x is "3", but an earlier cell is "45%"`},
		{"x", cells("1,200|3,400"), "error: could have decimals or thousands"},
		{"x", cells("1,5|3,400"), "number [1.5|3.4]"},
		{"x", cells("1.5|2|1O.5|4"), `error: line 4: column x is "1O.5", but 3 of its 4 values are numbers`},
		{"x", cells("1|2|inf"), `error: "inf"`},
		{"x", cells("0|1|3+|0|1|3+|0|1|3+"), "category [0|1|3+|0]"},
		{"x", cells("Yes|no|?|TRUE"), "boolean [true|false||true]"},
		{"x", cells("None|Brick|NA"), "category [None|Brick|]"},
		{"x", cells("|NA"), "empty [|]"},
		{"x", cells("2024-01-31|2024/2/1 13:05|2024-02-01T01:00:00.25+02:00|3 Feb 2024"), "date [2024-01-31|2024-02-01 13:05:00|2024-01-31 23:00:00.25|2024-02-03]"},
		{"x", cells("Feb 3, 1960|03-FEB-24|2024-02-03 12:30 AM"), "date [1960-02-03|2024-02-03|2024-02-03 00:30:00]"},
		{"x", cells("01/02/2024|13/02/2024"), "date [2024-02-01|2024-02-13]"},
		{"x", cells("1/2/24|2/13/24"), "date [2024-01-02|2024-02-13]"},
		{"x", cells("01.02.2024"), "date [2024-02-01]"},
		{"x", cells("01/02/2024|03/02/2024"), "error: no date shows whether the day or the month comes first"},
		{"x", cells("13/02/2024|02/13/2024"), "error: line 3: column x is \"02/13/2024\", but other dates have day and month in the other order"},
		{"x", cells("2024-01-31|2024-02-30|2024-03-01"), `error: line 3: column x is "2024-02-30"`},
		{"x", cells("1.2.10|1.3.11|1.2.10"), "category [1.2.10|1.3.11|1.2.10]"},
		{"x", cells("02134|10001|02134|10001"), "category [02134|10001|02134|10001]"},
		{"x", series("%d", 30), "number [0|1|2|3]"},
		{"x", series("u%d", 30), "identifier [u0|u1|u2|u3]"},
		{"PassengerId", cells("7|3|9"), "identifier [7|3|9]"},
		{"store_id", cells("7|3|7|3"), "category [7|3|7|3]"},
		{"acid", cells("7|3|9"), "number [7|3|9]"},
		{"x", cells("it was, on the whole, fine|not; good at all"), "text [it was, on the whole, fine|not; good at all]"},
		{"x", cells("今日はいい天気ですね|明日は雨が降るでしょう"), "text [今日はいい天気ですね|明日は雨が降るでしょう]"},
		{"x", cells("caf\xe9|tea"), "error: line 2: column x cannot be read: the text"},
	} {
		content := "k," + c.name + "\n"
		for _, cell := range c.cells {
			content += `5,"` + cell + "\"\n"
		}
		got, err := infer(t, content, datafile.Request{}, Choices{Infer: true})
		if err == nil {
			got.Columns, c.want = got.Columns[1:], c.name+" "+c.want
		}
		check(t, strings.Join(c.cells, "|"), dump(got, err), c.want)
	}
}

func TestInferLayouts(t *testing.T) {
	const prose = "text text [it costs 5; or 6|so | it goes on]"
	for _, c := range [][3]string{
		{"prose", "text,label\nit costs 5; or 6,p\nso | it goes on,q\n", prose},
		{"title", "Posts\n\ntext\tlabel\nit costs 5; or 6\tp\nso | it goes on\tq\n", prose},
		{"numbers after spaces", "room,label\nRoom 1,p\nRoom 2,q\n", "room category [Room 1|Room 2]"},
		{"spaces", "a b label\n1 x p\nNA y q\n", "a number [1|], b category [x|y]"},
		{"decimal commas", "a;b;label\n1,5;x;p\n2,5;y;q\n", "a number [1.5|2.5], b category [x|y]"},
		{"no header, no numbers", "a,u,p\nb,u,q\na,u,p\na,v,p\nb,v,q\n", "1 category [a|b|a|a], 2 category [u|u|u|v]"},
		{"a header that is a class", "text,spam\nbuy it,spam\nhi,ham\nwin it,spam\nyo,ham\n", "error: line 1: this could be a row or the names"},
		{"a heading in text", "text,label\nwhat a day,p\n# 1 fan here,p\n# the end\n", "text text [what a day|# 1 fan here]"},
		{"a comment or a row", "text,label\nwhat a day,p\n# by me, today\n", "error: line 3: \"# by me, today\" could be a comment or a row"},
		{"two files in one", "a,label\nx,p\na,label\ny,q\n", "error: line 3: the header is repeated"},
		{"one name twice", "a,a,label\nx,y,p\n", `error: several columns are named "a"`},
		{"totals", "n,a,label\nx,1,2\ny,2,3\nTotal,3,5\n", "error: sums up the others"},
		{"row counter", "n,a,label\n" + strings.Join(series("%d,1,p\n", 30), ""), "n identifier [0|1|2|3], a number [1|1|1|1]"},
		{"rows without a label", "a,label\n1,p\n2,\n3,NA\n4,q\n", "a number [1|4]"},
		{"no units", "a,label\n-,-\n1,p\n", "a number [1]"},
		{"only identifiers", "id,label\nu,p\nv,q\n", "error: no column is left for the features"},
		{"ARFF", "@relation r\n@attribute a real\n@attribute s {7,9}\n@attribute d date yyyy-MM\n@attribute c {p,q}\n@data\n?,9,2020-03,p\n1,?,?,?\n{0 2}\n",
			"a number [|2], s category [9|7], d date [2020-03-01|1970-01-01]"},
	} {
		check(t, c[0], dump(infer(t, c[1], datafile.Request{Kind: datafile.Classes, SkipUnlabeled: true}, Choices{Infer: true})), c[2])
	}
	long := strings.Repeat("a line, of a long text\nand the next\n", 150)
	got, err := infer(t, "text,label\n\""+long+"\",p\n\""+long+"end\",q\n", datafile.Request{Kind: datafile.Classes}, Choices{Infer: true})
	if err != nil || got.Len() != 2 || got.Columns[0].Texts[1] != long+"end" {
		t.Errorf("texts of many lines were misread (%v)", err)
	}
}

func TestChoicesOverrideInference(t *testing.T) {
	const content = "id,a,d\n7,-999,01/02/2024\n8,2,03/02/2024\n"
	choices := Choices{Infer: true, Given: []Field{{Name: "ID", Kind: Number}}, Order: datafile.MonthFirst}
	check(t, "given", dump(infer(t, content, datafile.Request{Gaps: []string{"-999"}}, choices)), "id number [7|8], a number [|2], d date [2024-01-02|2024-03-02]")
	check(t, "not inferring", dump(infer(t, content, datafile.Request{}, Choices{})), "error: sp.AutoColumns()")
	check(t, "unknown", dump(infer(t, content, datafile.Request{}, Choices{Given: []Field{{Name: "z"}}})), `error: no column is named "z"`)
}

func TestStreamReadsByName(t *testing.T) {
	fields := []Field{{Name: "id", Kind: Identifier}, {Name: "a", Kind: Number, Gaps: []string{"-9"}}, {Name: "d", Kind: Date}}
	stream := func(content string, fields []Field) (all *Table, err error) {
		var r datafile.Request
		Require(&r, fields)
		err = datafile.Stream("new", strings.NewReader(content), r, func(file *datafile.Table) error {
			block, err := Read(file, fields)
			if err != nil {
				return err
			}
			if fields = block.Fields(); all == nil {
				all = block
				return nil
			}
			all, err = all.Append(block)
			return err
		})
		return all, err
	}
	check(t, "other order", dump(stream("Title,3\nD,more,a\n2024-01-02,x,-9\n", fields)), "id identifier [], a number [], d date [2024-01-02]")
	check(t, "no header", dump(stream("1,2024-01-02\n", fields)), "id identifier [], a number [1], d date [2024-01-02]")
	check(t, "missing", dump(stream("id,a\nu,1\n", fields)), `error: new: no column is named "d"`)
	check(t, "one column", dump(stream("text\nwell, well\n\"\"\n# so, it is\n", []Field{{Name: "text", Kind: Text}})), "text text [well, well||# so, it is]")

	many := "a,d\n0,13/01/2024\n" + strings.Join(series("%d,02/01/2024\n", 5000), "")
	all, err := stream(many, fields)
	if err != nil || all.Len() != 5001 || all.Find("a").Text(5000) != "4999" || all.Find("d").Text(5000) != "2024-01-02" {
		t.Errorf("got %s", dump(all, err))
	}
	check(t, "late fault", dump(stream(many+"x,\n"+many[4:], fields)), `error: new: line 5003: column a is "x"`)
}

func TestPickAndAppendKeepCategories(t *testing.T) {
	a := &Table{[]Column{{Field: Field{Name: "c", Kind: Category}, Codes: []int32{1, -1, 0}, Values: []string{"x", "y"}}}}
	b := &Table{[]Column{{Field: Field{Name: "C", Kind: Category}, Codes: []int32{0, 1}, Values: []string{"z", "x"}}}}
	check(t, "joined", dump(a.Pick([]int{1, 0}).Append(b)), "c category [|y|z|x]")
	check(t, "unchanged", dump(a, nil), "c category [y||x]")
	b.Columns[0].Kind = Text
	check(t, "other kind", dump(a.Append(b)), "error: sp.Like")
}

// Any content is either refused or becomes a whole table, and reading it by name does not panic.
func FuzzInfer(f *testing.F) {
	for _, seed := range []string{
		"id,a,d,t,c\n1,$3,2024-01-02,\"so, it\ngoes on\",x\n2,NA,1 Feb 24,# no,\n", "a;b\n1,5 mm;yes\n-;?\n", "410\t520\tc\n1\t\"\tx\n",
		"@relation r\n@attribute d date\n@attribute s {a,b}\n@attribute c {x}\n@data\n{1 b}\n?,a,x\n",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		var fields []Field
		_ = datafile.Stream("data", strings.NewReader(content), datafile.Request{Raw: true}, func(file *datafile.Table) error { // an error is a refusal
			if file.Cells == nil {
				return nil
			}
			got, err := Infer(file, Choices{Infer: true})
			if err != nil {
				return err
			}
			for _, c := range got.Columns {
				if c.Len() != file.Len() || c.Describe() == "" {
					t.Fatalf("column %q has %d of %d cells", c.Name, c.Len(), file.Len())
				}
			}
			fields = got.Fields()
			return nil
		})
		if fields == nil {
			return
		}
		var r datafile.Request
		Require(&r, fields)
		_ = datafile.Stream("data", strings.NewReader(content), r, func(file *datafile.Table) error {
			_, err := Read(file, fields)
			return err
		})
	})
}
