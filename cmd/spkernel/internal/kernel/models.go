package kernel

import (
	"crypto/rand"
	"fmt"
	"maps"
	"math"
	"strings"

	"github.com/structpred/structpred/display"
	"github.com/structpred/structpred/interp"
)

// A model is the kernel's copy of one ipywidgets model, as ipywidgets 8 has them.
// Its ID is that of its comm. Keys that are not in its state take their defaults.
type model struct {
	id    string
	state object
}

var moduleVersions = map[string]string{"base": "2.0.0", "controls": "2.0.0", "output": "1.0.0"}

func newModel(module, name string, state object) *model {
	viewModule, view := module, name+"View"
	if strings.HasSuffix(name, "Style") {
		viewModule, view = "base", "StyleView"
	}
	maps.Copy(state, object{
		"_model_module": "@jupyter-widgets/" + module, "_model_module_version": moduleVersions[module], "_model_name": name + "Model",
		"_view_module": "@jupyter-widgets/" + viewModule, "_view_module_version": moduleVersions[viewModule], "_view_name": view,
	})
	return &model{rand.Text(), state}
}

func (m *model) reference() string { return "IPY_MODEL_" + m.id }

// A live widget is followed by an ordinary output with its first picture, which is
// what a saved or exported notebook shows. JupyterLab would show an error in place of
// a picture that shared the widget's output. This hides the copy while the widget is there.
const (
	liveClass = "structpred-live"
	hideStill = "<style>.jp-OutputArea-child:has(." + liveClass + ") + .jp-OutputArea-child { display: none }</style>"
)

// build makes a widget's models, each after those that it refers to.
func (w *widget) build(first display.Bundle) {
	add := func(m *model) *model {
		w.models = append(w.models, m)
		return m
	}
	wide := add(newModel("base", "Layout", object{"width": "min(98%, 520px)"}))
	hidden := add(newModel("base", "Layout", object{"display": "none"}))
	style := add(newModel("controls", "DescriptionStyle", object{"description_width": "110px"}))
	var children []string
	for _, c := range w.controls {
		m := add(controlModel(c))
		maps.Copy(m.state, object{"description": c.Name, "layout": wide.reference(), "style": style.reference()})
		w.inputs, children = append(w.inputs, m), append(children, m.reference())
	}
	w.output = add(newModel("output", "Output", object{"outputs": frameOutputs(interp.Frame{Shown: []display.Bundle{first}})}))
	css := add(newModel("controls", "HTML", object{"value": hideStill, "layout": hidden.reference()}))
	w.box = add(newModel("controls", "VBox", object{
		"children": append(children, w.output.reference(), css.reference()), "_dom_classes": []string{liveClass},
	}))
}

func controlModel(c display.Control) *model {
	state := object{"min": c.From, "max": c.To, "step": c.Step, "value": c.Start, "continuous_update": true}
	switch c.Kind {
	case "slider":
		state["readout_format"] = fmt.Sprintf(".%df", max(0, int(-math.Floor(math.Log10(c.Step)))))
		return newModel("controls", "FloatSlider", state)
	case "log": // its ends are exponents, and its value is not
		maps.Copy(state, object{"base": 10, "min": math.Log10(c.From), "max": math.Log10(c.To), "readout_format": ".3g"})
		return newModel("controls", "FloatLogSlider", state)
	case "int":
		return newModel("controls", "IntSlider", state)
	case "choice":
		return newModel("controls", "Dropdown", object{"_options_labels": c.Options, "index": c.Start})
	}
	return newModel("controls", "Checkbox", object{"value": c.Start == 1})
}

// valueIn returns the value that a change to a control's state gives it, if any.
func valueIn(change object) (value float64, ok bool) {
	for _, key := range []string{"value", "index"} {
		switch v := change[key].(type) {
		case float64:
			return v, true
		case bool:
			return map[bool]float64{true: 1}[v], true
		}
	}
	return 0, false
}

// frameOutputs lays a frame out as a notebook stores outputs.
func frameOutputs(f interp.Frame) []object {
	outputs := []object{}
	add := func(kind string, output object) {
		output["output_type"] = kind
		outputs = append(outputs, output)
	}
	if f.Printed != "" {
		add("stream", object{"name": "stdout", "text": f.Printed})
	}
	for _, b := range f.Shown {
		add("display_data", bundleContent(b))
	}
	if f.Err != nil {
		add("error", errorContent(f.Err))
	}
	return outputs
}
