package onnx

import (
	"fmt"
	"slices"
	"strings"

	"ranklab/internal/suggest"
)

// Layer is a tensor that could serve as features.
type Layer struct{ Name, Operator string }

// Layers lists, in the network's order, the tensors that depend on the picture's
// content.
func (m *Model) Layers() []Layer {
	layers, _ := m.live()
	return layers
}

// live returns those layers, and the names of all such tensors.
func (m *Model) live() (layers []Layer, live map[string]bool) {
	live = map[string]bool{m.input.name: true}
	for _, n := range m.nodes {
		if n.operator == "Shape" || len(n.outputs) == 0 || !slices.ContainsFunc(n.inputs, func(name string) bool { return live[name] }) {
			continue
		}
		for _, name := range n.outputs {
			live[name] = true
		}
		layers = append(layers, Layer{n.outputs[0], n.operator})
	}
	return layers, live
}

// producers maps each tensor to the index of the node that makes it.
func (m *Model) producers() map[string]int {
	producers := map[string]int{}
	for i, n := range m.nodes {
		for _, name := range n.outputs {
			producers[name] = i
		}
	}
	return producers
}

// CheckLayer returns an error that lists the likely tensors if there is no such one.
func (m *Model) CheckLayer(name string) error {
	if _, exists := m.producers()[name]; exists {
		return nil
	}
	const shown = 8
	var names, last []string
	layers := m.Layers()
	for i, layer := range layers {
		names = append(names, layer.Name)
		if i >= len(layers)-shown {
			last = append(last, fmt.Sprintf("%q (%s)", layer.Name, layer.Operator))
		}
	}
	hint := ""
	if nearest := suggest.Nearest(name, names); nearest != "" {
		hint = fmt.Sprintf(" (did you mean %q?)", nearest)
	}
	return fmt.Errorf("it has no layer %q%s. The last are %s; ranklab features --layers MODEL lists all %d", name, hint, strings.Join(last, ", "), len(layers))
}

// step is a node on the picture's way through the network, and the tensors on that way.
type step struct{ operator, input, output string }

// wayBack follows the picture from the network's output towards its input, past
// any weights and biases that a node lists first.
func (m *Model) wayBack() (steps []step) {
	producers := m.producers()
	_, live := m.live()
	for name := m.Output; len(steps) < len(m.nodes); { // bounded, should the graph have a cycle
		i, made := producers[name]
		if !made {
			break
		}
		from := slices.IndexFunc(m.nodes[i].inputs, func(input string) bool { return live[input] })
		if from < 0 {
			break
		}
		steps = append(steps, step{m.nodes[i].operator, m.nodes[i].inputs[from], name})
		name = m.nodes[i].inputs[from]
	}
	return steps
}

// LastHidden names the tensor that the final weighted layer reads, which is where
// a classifier's features are. It is "" if there is none.
func (m *Model) LastHidden() string {
	classifierSeen := false
	for _, s := range m.wayBack() {
		if classifierSeen && s.operator != "Dropout" && s.operator != "Identity" {
			return s.output
		}
		classifierSeen = classifierSeen || slices.Contains([]string{"Gemm", "MatMul", "Conv"}, s.operator)
	}
	return ""
}

// LastMap names the tensor that the network's own final pooling reads. It is "" if
// there is none, or if more convolutions follow it than a classifier's head has.
func (m *Model) LastMap() string {
	const longestHead = 2
	convolutions := 0
	for _, s := range m.wayBack() {
		if s.operator == "ReduceMean" || strings.HasSuffix(s.operator, "Pool") {
			return s.input
		}
		if s.operator == "Conv" {
			if convolutions++; convolutions > longestHead {
				break
			}
		}
	}
	return ""
}
