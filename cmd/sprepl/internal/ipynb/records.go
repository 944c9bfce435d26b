package ipynb

import (
	"encoding/json"
	"strings"
)

// recordKey is where display.Record puts its pairs of a name and a value, in an output's metadata.
const recordKey = "structpred.record"

func recordsOf(output object) (pairs [][2]string) {
	if metadata, _ := output["metadata"].(object); metadata[recordKey] != nil {
		text, _ := json.Marshal(metadata[recordKey]) // it came as JSON
		if json.Unmarshal(text, &pairs) != nil {
			return nil
		}
	}
	return pairs
}

// Findings returns, of a notebook that has just been run, the pairs of a name and a
// value that display.Record was given, and the warnings that were printed.
func (nb *Notebook) Findings() (records [][2]string, warnings []string) {
	for _, cell := range nb.Cells {
		outputs, _ := cell["outputs"].([]object)
		for _, output := range outputs {
			records = append(records, recordsOf(output)...)
			if output["name"] != "stderr" {
				continue
			}
			printed, _ := joinLines(output["text"])
			for line := range strings.Lines(printed) {
				if strings.HasPrefix(line, "warning: ") || strings.Contains(line, ": warning: ") {
					warnings = append(warnings, strings.TrimSpace(strings.Replace(line, "warning: ", "", 1)))
				}
			}
		}
	}
	return records, warnings
}
