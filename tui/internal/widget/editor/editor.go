// Package editor adjusts parameters. Everything it shows and allows comes from
// their declarations.
package editor

import (
	"maps"
	"math"
	"slices"

	"ranklab/algos"
	"ranklab/tui/internal/keys"
	"ranklab/tui/internal/widget/dialog"
	"ranklab/tui/internal/widget/picker"
)

// Field is a line of the editor.
type Field struct {
	algos.Param
	// Absent, if set, greys the line and stands in place of its value.
	Absent string
}

// Fields returns a field for each parameter.
func Fields(params []algos.Param) []Field {
	fields := make([]Field, len(params))
	for i, p := range params {
		fields[i].Param = p
	}
	return fields
}

// Editor edits the values of some fields. It keeps only its cursor: set the rest
// before each use.
type Editor struct {
	Fields  []Field
	Values  algos.Params // complete
	Presets []algos.Preset
	// Resolved holds the numbers in effect for values that are auto or were capped.
	Resolved map[string]float64
	// Stale says that Resolved was found for other values, and Pending that it is
	// being worked out. An auto value cannot be stepped until it is known.
	Stale, Pending bool
	// Change receives the values with the user's change made.
	Change func(algos.Params)
	// Open shows a dialog.
	Open func(dialog.Dialog)

	cursor, top, height int
	stops               map[stopsKey][]float64
}

// Selected returns the field under the cursor, and whether it can be edited.
func (e *Editor) Selected() (Field, bool) {
	if len(e.Fields) == 0 {
		return Field{}, false
	}
	e.cursor = min(e.cursor, len(e.Fields)-1)
	return e.Fields[e.cursor], e.Fields[e.cursor].Absent == ""
}

// Select moves the cursor to the named field if it can be edited, or else to the
// first that can.
func (e *Editor) Select(name string) {
	if e.cursor = slices.IndexFunc(e.Fields, func(f Field) bool { return f.Name == name && f.Absent == "" }); e.cursor < 0 {
		e.cursor = max(slices.IndexFunc(e.Fields, func(f Field) bool { return f.Absent == "" }), 0)
	}
}

// Keys returns the editor's bindings.
func (e *Editor) Keys() keys.Table {
	field, ok := e.Selected()
	return slices.Concat(
		keys.Move(&e.cursor, len(e.Fields), e.height, "choose", "choose a parameter"),
		keys.Sideways("adjust", "adjust it", func(by int) {
			if ok && !e.awaits(field) {
				e.set(algos.Params{field.Name: step(field.Param, e.Values[field.Name], e.resolved(field), by)})
			}
		}),
		keys.Table{
			{Keys: "e =", Short: "type", Help: "type its value", Off: !ok, Do: func() { e.ask(field) }},
			{Keys: "r", Help: "reset it to its default", Off: !ok, Do: func() { e.reset(field) }},
			{Keys: "R", Help: "reset them all", Do: func() { e.reset(e.Fields...) }},
			{Keys: "P", Help: "choose a preset", Off: len(e.Presets) == 0, Do: e.pickPreset},
		})
}

// resolved returns the number in effect for a field, or NaN if none was reported.
func (e *Editor) resolved(field Field) float64 {
	if value, ok := e.Resolved[field.Name]; ok {
		return value
	}
	return math.NaN()
}

func (e *Editor) awaits(field Field) bool {
	return e.Pending && field.Type != algos.Choice && e.Values.IsAuto(field.Name) && math.IsNaN(e.resolved(field))
}

func (e *Editor) set(changes algos.Params) {
	values := algos.Params{}
	maps.Copy(values, e.Values)
	for _, field := range e.Fields {
		if change, ok := changes[field.Name]; ok && field.Absent == "" {
			if value, err := field.Parse(change); err == nil {
				values[field.Name] = value
			}
		}
	}
	if !maps.Equal(values, e.Values) {
		e.Values = values
		e.Change(values)
	}
}

func (e *Editor) reset(fields ...Field) {
	defaults := algos.Params{}
	for _, field := range fields {
		defaults[field.Name] = field.Default
	}
	e.set(defaults)
}

func (e *Editor) ask(field Field) {
	current := algos.FormatValue(e.Values[field.Name])
	if field.Type == algos.Choice && len(field.Choices) > 0 {
		var items []picker.Item
		for _, choice := range field.Choices {
			items = append(items, picker.Item{Name: choice, Detail: field.Help})
		}
		e.Open(picker.One(field.title(), items, current, func(choice string) { e.set(algos.Params{field.Name: choice}) }))
		return
	}
	e.Open(dialog.Ask(field.title(), field.Help+" It takes "+field.Range()+".", current, func(text string) error {
		value, err := field.Parse(text)
		if err == nil {
			e.set(algos.Params{field.Name: value})
		}
		return err
	}))
}

func (f Field) title() string {
	if f.Label() == f.Name {
		return f.Name
	}
	return f.Label() + " (" + f.Name + ")"
}

func (e *Editor) pickPreset() {
	var items []picker.Item
	values := map[string]algos.Params{}
	for _, preset := range e.Presets {
		items = append(items, picker.Item{Name: preset.Name, Summary: preset.Help})
		values[preset.Name] = preset.Values
	}
	e.Open(picker.One("Presets", items, "", func(name string) { e.set(values[name]) }))
}
