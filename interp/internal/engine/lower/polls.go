package lower

import (
	"reflect"

	"github.com/structpred/structpred/interp/internal/engine/support"
)

// Cancelling yaegi breaks every earlier closure, and lets a sleeping cell resume.
// So the code itself asks whether it has been stopped: here in every loop, and
// in package support before and after every call.

// addPolls puts a poll wherever a jump lands going backwards, which every cycle must.
func (a *assembly) addPolls(code []instruction) []instruction {
	loops := loopStarts(code)
	var polled []instruction
	for _, in := range code {
		if polled = append(polled, in); loops[in.label] {
			polled = append(polled, instruction{text: a.typeName(reflect.TypeFor[support.Poll]()) + "(at)"})
		}
	}
	return polled
}

func loopStarts(code []instruction) map[label]bool {
	passed, starts := map[label]bool{}, map[label]bool{}
	for _, in := range code {
		passed[in.label] = true
		for _, to := range []label{in.then, in.otherwise} {
			if to != 0 && passed[to] {
				starts[to] = true
			}
		}
	}
	return starts
}
