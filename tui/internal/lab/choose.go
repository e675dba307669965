package lab

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"ranklab/algos"
	"ranklab/data"
	"ranklab/experiments"
	"ranklab/internal/outside"
	"ranklab/tui/internal/look"
	"ranklab/tui/internal/task"
	"ranklab/tui/internal/widget/browser"
	"ranklab/tui/internal/widget/dialog"
	"ranklab/tui/internal/widget/editor"
	"ranklab/tui/internal/widget/picker"
)

// MethodItems lists every method for a picker, each with the reason, if any, why
// the data cannot feed it under a protocol ("" for its own).
func (dr *Draft) MethodItems(protocol string) []picker.Item {
	var items []picker.Item
	for _, m := range append(algos.Methods(), dr.ownMethods()...) {
		item := picker.Item{Name: m.Name, Label: outside.Short(m.Name), Group: m.Group, Summary: m.Title, Detail: strings.TrimSpace(m.Summary + " " + m.Citation)}
		if m.Origin != algos.Published && m.Origin != "" {
			item.Summary += " (" + string(m.Origin) + ")"
		}
		if err := experiments.Feeds(dr.feeder(), m, protocol); err != nil {
			item.WhyNot = err.Error()
		}
		items = append(items, item)
	}
	return items
}

// The entries of the features picker that are not descriptors.
const usualFeatures, networkFeatures, typedFeatures = "default", "onnx…", "type…"

// PickFeatures asks for the descriptors.
func (dr *Draft) PickFeatures() {
	items := []picker.Item{
		{Name: usualFeatures, Summary: "the file's own; else lomo for people, chl for the rest"},
		{Name: "lomo", Summary: "local maxima of colour and texture; for people"},
		{Name: "gog", Summary: "Gaussians of Gaussians; made for people, and slower than lomo"},
		{Name: "lomo+gog", Summary: "both, joined"},
		{Name: "chl", Summary: "colour histogram, HOG and LBP; for scenes"},
		{Name: "pixels", Summary: "a small copy of the picture"},
		{Name: networkFeatures, Summary: "a layer of a neural network, from an ONNX file"},
		{Name: typedFeatures, Summary: "any descriptors, joined by +, with their options"},
	}
	for i := 1; dr.Dataset.Pictures == nil && i < len(items)-1; i++ {
		items[i].WhyNot = dr.Dataset.Name + " has no pictures to describe"
	}
	dr.desk.Open(picker.One("Features", items, cmp.Or(dr.Spec.Features, usualFeatures), func(name string) {
		switch name {
		case usualFeatures:
			dr.useFeatures("")
		case networkFeatures:
			dr.desk.Open(browser.New("Choose an ONNX model", dr.desk.Dir, dr.work.Tasks, func(name string) bool { return strings.EqualFold(filepath.Ext(name), ".onnx") }, dr.pickLayer))
		case typedFeatures:
			const help = "Descriptors joined by +, as in lomo+gog, onnx:net.onnx,layer=pool5 or lomo+file:rows.npy."
			dr.desk.Open(dialog.Ask("Features", help, dr.Spec.Features, func(text string) error { dr.useFeatures(text); return nil }))
		default:
			dr.useFeatures(name)
		}
	}))
}

func (dr *Draft) pickLayer(model string) {
	task.Fetch(dr.work.Tasks, func(context.Context) ([]data.Layer, error) { return data.Layers(model) }, func(layers []data.Layer, err error) {
		if dr.desk.Fail("This model cannot be read", err) {
			return
		}
		var items []picker.Item
		output := ""
		for _, layer := range layers {
			item := picker.Item{Name: layer.Name, Summary: layer.Operator,
				Detail: "A classifier's last hidden layer usually makes better features than its output."}
			if layer.Output {
				output, item.Summary = layer.Name, layer.Operator+", the network's output"
			}
			items = append(items, item)
		}
		dr.desk.Open(picker.One("Layer", items, output, func(layer string) { dr.pickNorm(model, layer) }))
	})
}

// pickNorm asks how the network's pictures are normalised, unless it can take only one way.
func (dr *Draft) pickNorm(model, layer string) {
	task.Fetch(dr.work.Tasks, func(context.Context) ([]data.Norm, error) { return data.Norms(model) }, func(norms []data.Norm, err error) {
		if dr.desk.Fail("This model cannot be read", err) {
			return
		}
		use := func(norm string) { dr.useFeatures("onnx:" + model + ",layer=" + layer + ",norm=" + norm) }
		if len(norms) == 1 {
			use(norms[0].Name)
			return
		}
		var items []picker.Item
		for _, norm := range norms {
			items = append(items, picker.Item{Name: norm.Name, Summary: norm.Help,
				Detail: "Take the way that the network was trained. Its file does not say, and a wrong one gives worse features without an error."})
		}
		dr.desk.Open(picker.One("How are its pictures normalised?", items, norms[0].Name, use))
	})
}

// useFeatures checks descriptors, which may read large files, and then takes
// them in the full spelling that runs carry.
func (dr *Draft) useFeatures(features string) {
	if strings.TrimSpace(features) == "" {
		dr.Edit(func(spec *experiments.Spec) { spec.Features = "" })
		return
	}
	task.Fetch(dr.work.Tasks, func(context.Context) ([]data.Descriptor, error) { return data.Descriptors(features) }, func(found []data.Descriptor, err error) {
		if dr.desk.Fail("These features cannot be used", err) {
			return
		}
		var terms []string
		for _, descriptor := range found {
			terms = append(terms, descriptor.Spec)
		}
		dr.Edit(func(spec *experiments.Spec) { spec.Features = strings.Join(terms, "+") })
		dr.desk.Say(look.Muted, "Features: "+dr.Spec.Features+". The next run computes them, once.")
	})
}

// EditProtocol opens the editor of the protocol, its options, the splits and the seed.
func (dr *Draft) EditProtocol() {
	dr.desk.Open(editor.NewDialog("Protocol", func(e *editor.Editor) {
		e.Fields = editor.Fields(slices.Concat(dr.protocolParams(), dr.Spec.DeclaredOptions()))
		e.Resolved = nil
		e.Values = algos.Params{"protocol": dr.Spec.Protocol, "side": string(dr.Spec.Side), "splits": algos.Auto, "seed": float64(dr.Spec.Seed)}
		if maps.Copy(e.Values, dr.Spec.Options); dr.Spec.Splits > 0 {
			e.Values["splits"] = float64(dr.Spec.Splits)
		} else if usual := dr.filled().Splits; usual > 0 {
			e.Resolved = map[string]float64{"splits": float64(usual)}
		}
		e.Open, e.Change = dr.desk.Open, func(values algos.Params) {
			dr.Edit(func(spec *experiments.Spec) {
				spec.Protocol, spec.Side, spec.Options = values.Choice("protocol"), experiments.Side(values.Choice("side")), values
				spec.Splits, spec.Seed = values.Int("splits"), uint64(values.Int("seed"))
			})
		}
	}))
}

func (dr *Draft) protocolParams() []algos.Param {
	method := dr.Method()
	usual := experiments.DefaultProtocol(dr.Dataset, method)
	protocols := slices.DeleteFunc(experiments.Protocols(), func(name string) bool {
		return name != usual && (!experiments.Scores(name, dr.Dataset) || experiments.Feeds(dr.feeder(), method, name) != nil)
	})
	return []algos.Param{
		{Name: "protocol", Type: algos.Choice, Choices: protocols, Default: usual,
			Help: "How the rows are divided into training set, queries and gallery. Scores of different protocols are never mixed."},
		{Name: "splits", Type: algos.Int, Min: 1, Max: 100, Default: algos.Auto,
			Help: "Random divisions to average over; auto is the protocol's usual number. Fewer are quicker; it takes six for a difference to reach p < 0.05."},
		{Name: "seed", Type: algos.Int, Max: 1 << 53, Default: 0, Help: "Decides the splits and every other random draw."},
		{Name: "side", Type: algos.Choice, Default: string(experiments.Test),
			Choices: []string{string(experiments.Test), string(experiments.Validation), string(experiments.CrossValidation)},
			Help:    "The rows to score on. Tune on validation, which is cut from the training side, and score the test side once."},
	}
}

// SplitsText words the number of splits, which may be left to the protocol.
func (dr *Draft) SplitsText() string {
	if splits := dr.filled().Splits; splits > 0 {
		return look.Count(splits, "split")
	}
	return "usual splits"
}

// NoData fills a screen that needs a data set while there is none.
func NoData(s *look.Styles, width, height int) look.Block {
	return s.Notice("No data yet", "It is being read, or can be chosen on the Data screen.", width, height)
}

// Facts lists the spec's data, features and protocol, each with the key that changes it.
func (dr *Draft) Facts(s *look.Styles, width int) look.Block {
	features := cmp.Or(dr.filled().Features, usualFeatures)
	if features == usualFeatures && dr.Dataset.X.Rows > 0 {
		features = "the file's own"
	}
	line := func(key, name, value string, do func()) string {
		return s.Clickable(look.Fit(s.Accent(key)+" "+look.Fit(s.Muted(name), 11)+s.Text(value), width), func(int) { do() })
	}
	return look.Block{
		line("m", "method", outside.Short(dr.Spec.Method), dr.PickMethod),
		line("f", "features", features, dr.PickFeatures),
		line("o", "protocol", look.Dotted(dr.Spec.Protocol, dr.SplitsText(), fmt.Sprint("seed ", dr.Spec.Seed)), dr.EditProtocol),
		line("A", "steps", cmp.Or(strings.Join(dr.Spec.Steps(), " + "), noSteps), dr.PickSteps),
		line("T", "trains on", cmp.Or(trainingSetName(dr.Spec), sameSet), dr.PickTrainingSet),
		line("%", "metrics", strings.Join(dr.Spec.KeyMetrics(), ", "), dr.PickMetrics),
		line("v", "scored on", string(dr.Spec.Side), dr.SwitchSide),
	}
}

// Summary names the data, method and protocol for the header, in as full a form as fits.
func (dr *Draft) Summary(s *look.Styles, width int) string {
	if dr.Dataset == nil {
		return ""
	}
	name := s.Clickable(s.Text(Across(dr.Spec, dr.Dataset.Name)), func(int) { dr.desk.Screen = DataScreen })
	method := s.Clickable(s.Text(MethodName(dr.Spec)), func(int) { dr.PickMethod() })
	protocol := s.Clickable(s.Muted(dr.Spec.Protocol), func(int) { dr.EditProtocol() })
	side, synthetic := "", ""
	if dr.Spec.Side != experiments.Test {
		side = s.Paint(look.Warning, string(dr.Spec.Side))
	}
	if dr.Dataset.Synthetic {
		synthetic = s.Muted(" (synthetic)")
	}
	return look.Fitting(width, look.Dotted(name+synthetic, method, protocol, side), look.Dotted(name, method, protocol, side),
		look.Dotted(name, method, side), look.Dotted(name, method), name)
}
