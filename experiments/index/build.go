package index

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"ranklab/algos"
	"ranklab/data"
	"ranklab/experiments"
	"ranklab/experiments/internal/post"
	"ranklab/experiments/internal/protocol"
	"ranklab/internal/linalg"
	"ranklab/internal/outside"
	"ranklab/internal/usage"
)

// BuildOptions holds the choices of Build. The zero value indexes the run's own database.
type BuildOptions struct {
	// Data names another collection to encode, as data.OpenCollection takes it.
	Data string
	// Camera says which of the run's cameras took that collection. It is needed
	// only if the model treats cameras differently and the collection names none.
	Camera string
	// Progress, if set, follows long steps. It may be called from several goroutines.
	Progress func(stage string, done, total int)
}

// Build makes an index with the model of one split of a run, such as
// run.FirstSplit. It needs the run's data, and trains again if the store does not
// hold that model. The run's own database keeps the codes and the order that
// evaluation used, learned codes included.
func Build(ctx context.Context, runner *experiments.Runner, run experiments.Summary, split int, o BuildOptions) (*Index, error) {
	if run.Status != experiments.Done {
		return nil, fmt.Errorf("run %s is %s: only a finished run has a model", run.ID, run.Status)
	}
	if run.Elsewhere != "" {
		return nil, fmt.Errorf("%s was computed elsewhere, so ranklab has its rankings but no model that could answer a new query", run.Method)
	}
	if outside.Is(run.Method) {
		return nil, fmt.Errorf("an index cannot hold %s: its model lives in its own process, and a search would have to run code from the index. "+
			"`ranklab export %s --out FILE.npz --yes` writes its codes or vectors", outside.Short(run.Method), run.ID)
	}
	if o.Progress == nil {
		o.Progress = algos.Discard.Progress
	}
	o.Progress("restoring the model", 0, 0)
	trained, err := runner.Restore(ctx, run, split, nil)
	if err != nil {
		return nil, err
	}
	ix := &Index{pipeline: trained.Pipeline, items: trained.GalleryEncoding, inputs: trained.Dataset.Files}
	if ix.info, err = describeRun(ctx, run, split, trained); err != nil {
		return nil, err
	}
	d, rows := trained.Dataset, trained.Gallery
	if o.Data != "" {
		if d, err = ix.encodeCollection(ctx, o, data.Options{Home: runner.Home(), Progress: o.Progress, Mapped: true}); err != nil {
			return nil, err
		}
		rows, ix.inputs = linalg.Counting(0, d.Len()), slices.Concat(ix.inputs, d.Files)
	}
	ix.info.Collection, ix.info.Items = d.Name, len(rows)
	ix.info.Length = cmp.Or(ix.items.Codes.Bits, ix.items.Vectors.Cols)
	if ix.names, err = newColumn(len(rows), func(i int) string { return d.RowName(rows[i]) }); err != nil {
		return nil, err
	}
	ix.labels, err = newColumn(len(rows), func(i int) string { return d.RowLabel(rows[i]) })
	return ix, err
}

func describeRun(ctx context.Context, run experiments.Summary, split int, trained *experiments.Trained) (info Info, err error) {
	d := trained.Dataset
	info = Info{Run: run.ID, Split: split, Method: run.Method, Distance: trained.Pipeline.Model().Distance().Kind, Features: d.X.Cols}
	method, _ := algos.Lookup(run.Method) // Restore has found it
	if method.Needs.Cameras || run.TrainData == "" && tellsCamerasApart(ctx, trained) {
		info.Cameras = d.CameraNames
	}
	if method.SeesGallery {
		info.Notes = append(info.Notes, run.Method+" sees the whole collection, so each distance depends on the other items, and every search works through them all")
	}
	for _, step := range post.Entries {
		switch {
		case !slices.Contains(run.Steps(), step.Name):
		case step.AllQueries:
			info.Notes = append(info.Notes, "the run was re-ranked, which takes all its queries at once; the index gives the distances before re-ranking")
		default:
			info.Notes = append(info.Notes, "the index applies the run's step "+step.Name)
		}
	}
	if run.Options.Choice("direction") == protocol.ImageText {
		info.Notes = append(info.Notes, "the run searched texts by images, so its own database holds the codes of texts, or of pairs")
	}
	if d.Features != "" {
		info.Descriptors, err = data.Descriptors(d.Features)
	}
	return info, err
}

// tellsCamerasApart reports whether the encoding of a row depends on its camera.
func tellsCamerasApart(ctx context.Context, trained *experiments.Trained) bool {
	row := trained.Dataset.X.Slice(trained.Queries[0], trained.Queries[0]+1)
	first, _ := trained.Pipeline.EncodeQueries(ctx, row, []int{0}) // a refusal counts as a difference
	for camera := 1; camera < len(trained.Dataset.CameraNames); camera++ {
		if other, _ := trained.Pipeline.EncodeQueries(ctx, row, []int{camera}); !reflect.DeepEqual(other, first) {
			return true
		}
	}
	return false
}

// encodeCollection puts another collection in place of the run's database.
func (ix *Index) encodeCollection(ctx context.Context, o BuildOptions, options data.Options) (*data.Dataset, error) {
	d, err := data.OpenCollection(ctx, o.Data, options)
	if err != nil {
		return nil, err
	}
	for _, note := range slices.Concat(d.Notes, d.Warnings) {
		ix.info.Notes = append(ix.info.Notes, d.Name+": "+note)
	}
	cameras, err := ix.info.camerasOf(d, o.Camera)
	if method, _ := algos.Lookup(ix.info.Method); err != nil && o.Camera == "" && !method.Needs.Cameras {
		ix.info.Notes = append(ix.info.Notes, d.Name+" does not name the run's cameras, so its items count as those of a new camera")
	} else if err != nil {
		return nil, err
	}
	features, cannotDescribe := ix.info.pictureFeatures(nil)
	switch {
	case d.Pictures != nil && cannotDescribe == nil:
		if d, err = data.Describe(ctx, d, features, options); err != nil {
			return nil, err
		}
	case d.X.Rows == 0:
		return nil, fmt.Errorf("%s has only pictures: %w", d.Name, cannotDescribe)
	}
	o.Progress("encoding", 0, 0)
	if ix.items, err = ix.pipeline.Encode(ctx, d.X, cameras); err == nil {
		ix.items, err = ix.pipeline.Gallery(ctx, ix.items)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", d.Name, err)
	}
	return d, nil
}

// camerasOf numbers a collection's cameras as the model does.
func (info Info) camerasOf(d *data.Dataset, named string) ([]int, error) {
	if named != "" || len(info.Cameras) == 0 {
		return info.oneCamera(named, d.Len())
	}
	if d.Cameras == nil {
		return nil, usage.Errorf("%s treats each camera differently, and %s names none: give the camera, one of %s",
			info.Method, d.Name, strings.Join(info.Cameras, ", "))
	}
	cameras := slices.Clone(d.Cameras)
	for i, own := range cameras {
		var err error
		if cameras[i], err = info.camera(d.CameraNames[own]); err != nil {
			return nil, fmt.Errorf("%s: %w", d.Name, err)
		}
	}
	return cameras, nil
}
