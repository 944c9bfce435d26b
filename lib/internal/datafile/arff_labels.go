package datafile

import (
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// mekaFlag finds the label count in a relation such as 'Music: -C 6'. Weka's
// filters append their own flags to the name, and one of those is a -C too.
var mekaFlag = regexp.MustCompile(`(?:^|[\s:'"])-C\s+(-?\d+)\b`)

// declaredLabels returns the label columns of an ARFF file: those that Mulan's
// XML file beside it names, or else those of MEKA's -C flag.
func (t *Table) declaredLabels(h header, relation string) ([]int, error) {
	if path := findLabelFile(t.path); path != "" {
		return h.mulanLabels(path)
	}
	own, _, _ := strings.Cut(relation, "weka.filters")
	flag := mekaFlag.FindStringSubmatch(own)
	if flag == nil {
		return nil, nil
	}
	count, err := strconv.Atoi(flag[1])
	if n := len(h.fields); err != nil || count == 0 || count >= n || count <= -n {
		return nil, fmt.Errorf("@relation says -C %s, but there are %d attributes", flag[1], n)
	}
	first := 0
	if count < 0 {
		first, count = len(h.fields)+count, -count
	}
	var labels []int
	for j := range count {
		labels = append(labels, first+j)
	}
	return h.withoutSkipped(labels), nil
}

func (h header) withoutSkipped(columns []int) []int {
	return slices.DeleteFunc(columns, func(j int) bool { return h.fields[j].role == ignored })
}

// findLabelFile returns the XML file beside a data file whose name is the
// longest prefix of the data file's, or "".
func findLabelFile(dataPath string) string {
	folder, name := filepath.Dir(dataPath), strings.ToLower(filepath.Base(dataPath))
	entries, _ := os.ReadDir(folder) // a folder that cannot be listed offers none
	best, longest := "", 0
	for _, entry := range entries {
		prefix := strings.ToLower(stem(entry.Name()))
		if extension(entry.Name()) == ".xml" && len(prefix) > longest && strings.HasPrefix(name, prefix) {
			best, longest = filepath.Join(folder, entry.Name()), len(prefix)
		}
	}
	return best
}

// mulanLabels returns the columns that a Mulan XML file names, in column order.
func (h header) mulanLabels(path string) ([]int, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	names, err := parseMulanXML(f)
	if err != nil {
		return nil, inFile(path, err)
	}
	labels, err := h.locate(names...)
	if err != nil {
		return nil, fmt.Errorf("the labels in %s do not fit: %w", path, err)
	}
	slices.Sort(labels)
	return h.withoutSkipped(slices.Compact(labels)), nil
}

// parseMulanXML returns the names of the label elements, which may be nested.
func parseMulanXML(file io.Reader) ([]string, error) {
	content, err := unpack(context.Background(), file, false)
	if err != nil {
		return nil, err
	}
	decoder := xml.NewDecoder(io.LimitReader(decodeText(content), maxLineBytes))
	decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	var names []string
	for {
		token, err := decoder.Token()
		switch {
		case errors.Is(err, io.EOF) && len(names) == 0:
			return nil, errors.New(`the file has no <label name="…"> element`)
		case errors.Is(err, io.EOF):
			return names, nil
		case err != nil:
			return nil, err
		}
		element, ok := token.(xml.StartElement)
		if !ok || element.Name.Local != "label" {
			continue
		}
		line, _ := decoder.InputPos()
		i := slices.IndexFunc(element.Attr, func(a xml.Attr) bool { return a.Name.Local == "name" })
		if i < 0 {
			return nil, atLine(line, errors.New("the label has no name"))
		}
		name, err := cleanName(element.Attr[i].Value)
		if err != nil {
			return nil, atLine(line, err)
		}
		names = append(names, name)
	}
}
