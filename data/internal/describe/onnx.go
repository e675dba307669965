package describe

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"image"
	"math"
	"os"
	"path/filepath"
	"strings"

	"ranklab/data/internal/describe/onnx"
	"ranklab/internal/usage"
)

// largestModel is the most that a protocol buffer can hold.
const largestModel = 2 << 30

// Layer mirrors data.Layer.
type Layer struct {
	Name, Operator              string
	Output, LastHidden, LastMap bool
}

// Layers lists the tensors of an ONNX model that depend on the picture.
func Layers(path string) ([]Layer, error) {
	model, _, err := readModel(path)
	if err != nil {
		return nil, err
	}
	var layers []Layer
	hidden, lastMap := model.LastHidden(), model.LastMap()
	for _, l := range model.Layers() {
		layers = append(layers, Layer{l.Name, l.Operator, l.Name == model.Output, l.Name == hidden, l.Name == lastMap})
	}
	return layers, nil
}

// Norm is a way of scaling pixels for a network.
type Norm struct{ Name, Help string }

// Norms lists the values of the norm option that an ONNX model can take, its default first.
func Norms(path string) (norms []Norm, err error) {
	model, _, err := readModel(path)
	if err != nil {
		return nil, err
	}
	for _, name := range model.Norms() {
		norm, _, _ := model.Norm(name)
		norms = append(norms, Norm{name, norm.Help})
	}
	return norms, nil
}

// readModel also gives the model's absolute path and its hash, which covers any
// weight files beside it.
func readModel(path string) (*onnx.Model, descriptor, error) {
	path, size, err := locateFile(path)
	if err != nil {
		return nil, descriptor{}, err
	}
	if size > largestModel {
		return nil, descriptor{}, fmt.Errorf("%s is not an ONNX model: those are under 2 GB", path)
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, descriptor{}, err
	}
	model, err := onnx.Parse(content)
	if err != nil {
		return nil, descriptor{}, fmt.Errorf("%s: %w", path, err)
	}
	sum, files := fmt.Sprintf("%x", sha256.Sum256(content)), []string{path}
	for _, name := range model.WeightFiles {
		file, weights, err := hashFile(filepath.Join(filepath.Dir(path), name))
		if err != nil {
			return nil, descriptor{}, fmt.Errorf("%s keeps its weights beside it: %w", path, err)
		}
		sum, files = fmt.Sprintf("%x", sha256.Sum256([]byte(sum+weights))), append(files, file)
	}
	return model, descriptor{Descriptor: Descriptor{Path: path, SHA256: sum, Revision: onnx.Revision}, files: files}, nil
}

func network(t term) (desc descriptor, err error) {
	var model *onnx.Model
	if model, desc, err = readModel(t.path); err != nil {
		return desc, err
	}
	path, layer := desc.Path, cmp.Or(t.options["layer"], model.Output)
	layer = cmp.Or(map[string]string{"last-hidden": model.LastHidden(), "last-map": model.LastMap()}[layer], layer)
	views, viewsErr := viewsOf(t, model)
	norm, normName, normErr := model.Norm(strings.ToLower(t.options["norm"]))
	if err := cmp.Or(model.CheckLayer(layer), viewsErr, normErr); err != nil {
		return desc, usage.Errorf("%s: %w", path, err)
	}
	desc.Settings = fmt.Sprintf("layer=%s,norm=%s,%s", layer, normName, views.settings)
	desc.start = func(ctx context.Context) (extractor, error) {
		session, err := model.Start(ctx, filepath.Dir(path), layer, norm, views.size)
		if err != nil {
			return extractor{}, fmt.Errorf("%s: %w", path, err)
		}
		if views.needsMap && !session.IsMap() {
			session.Close()
			return extractor{}, usage.Errorf("%s: layer %q has one value a channel, so there is nothing to pool: %s", path, layer, mapAdvice(model, layer))
		}
		e := extractor{parts: []int{session.Len()}, batch: session.Batch(), release: session.Close}
		if views.side > 0 {
			e.batch, e.side = 1, views.side // each picture has a shape of its own
		}
		e.extract = func(ctx context.Context, pictures []*image.NRGBA, rows [][]float32) error {
			return views.extract(ctx, session, pictures, rows)
		}
		e.remark = func(n int, row func(int) []float32) string { return classifierWarning(model, path, layer, n, row) }
		return e, nil
	}
	return desc, nil
}

func mapAdvice(model *onnx.Model, layer string) string {
	if last := model.LastMap(); last != "" && last != layer {
		return fmt.Sprintf("try layer=last-map, which is %q", last)
	}
	return "choose a convolutional one with layer="
}

// classifierWarning speaks up if the features are a classifier's verdict, which
// has thrown away most of what tells pictures apart.
func classifierWarning(model *onnx.Model, path, layer string, n int, row func(int) []float32) string {
	if n == 0 {
		return ""
	}
	probabilities := true
	for i := 0; i < n && probabilities; i++ {
		probabilities = isDistribution(row(i))
	}
	var looks string
	switch width := len(row(0)); {
	case probabilities:
		looks = "class probabilities"
	case layer == model.Output && (width == 1000 || width == 1001):
		looks = "ImageNet class scores"
	default:
		return ""
	}
	advice := "choose an inner one with layer="
	if hidden := model.LastHidden(); hidden != "" && hidden != layer {
		advice = "try layer=" + hidden
	}
	return fmt.Sprintf("layer %s of %s looks like %s, which make poor features: %s", layer, filepath.Base(path), looks, advice)
}

func isDistribution(row []float32) bool {
	sum := 0.0
	for _, v := range row {
		if v < 0 {
			return false
		}
		sum += float64(v)
	}
	return math.Abs(sum-1) < 0.01
}
