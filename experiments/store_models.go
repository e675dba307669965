package experiments

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"io"
	"os"

	"ranklab/data"
	"ranklab/experiments/internal/store"
	"ranklab/internal/atomicfile"
	"ranklab/internal/home"
	"ranklab/internal/stages"
)

// largeModelBytes is the size in memory above which a model lies in the cache, and not in its
// run's folder, unless the run is pinned or named. Either way the record has its checksum.
const largeModelBytes = 1 << 20

// ModelCache is where large models are kept until they are needed, or their room is.
// A model that has left it is trained again.
type ModelCache struct {
	Folder string `json:"folder"`
	Bytes  int64  `json:"bytes"`
	// Limit is a quarter of the feature cache's. The least recently used models go first.
	Limit int64 `json:"limit"`
}

func newModelCache(dirs home.Dirs, root string) store.Cache {
	features, _ := data.FindFeatureCache(data.Options{Home: root}) // a limit that cannot be read turns both off
	return store.NewCache(dirs.Cache, "models", features.Limit/4)
}

// ModelCache describes the cache of large models.
func (s *Store) ModelCache() ModelCache {
	return ModelCache{s.models.Dir, s.models.Size(), s.models.Limit}
}

// ClearModelCache empties it. The models of pinned and named runs are not in it.
func (s *Store) ClearModelCache() error { return s.models.Trim(0) }

// Pipeline returns the stored model of a run's first split. Only finished runs on
// the test side have one, and a large one may have left the cache unless its run is
// pinned or named. Runner.Restore gives any.
func (s *Store) Pipeline(ref string) (*Pipeline, error) {
	id, err := s.Find(ref)
	if err != nil {
		return nil, err
	}
	rec, err := s.record(id)
	if err != nil {
		return nil, err
	}
	if _, stored := rec.Checksums[modelFile]; !stored {
		return nil, fmt.Errorf("run %s has no stored model", id)
	}
	content, err := s.runs.Read(id, modelFile, rec.Checksums)
	if err != nil && !rec.LargeModel {
		return nil, damaged(id, err)
	} else if err != nil {
		if content = s.models.Load(id + ".gob"); content == nil || crc32.ChecksumIEEE(content) != rec.Checksums[modelFile] {
			return nil, fmt.Errorf("the model of run %s has left the cache: Runner.Restore trains it again", id)
		}
	}
	return LoadPipeline(bytes.NewReader(content))
}

// keepsModel reports whether the first split's model is stored. An outside one stays in its process.
func (p *plan) keepsModel() bool { return p.Side == Test && p.Code == nil && p.given == nil }

// isLarge reports whether a run's model is one for the cache. One that an earlier
// release put in the run's folder is not, and stays there.
func (s *Store) isLarge(id string, model *Pipeline) bool {
	if rec, err := s.record(id); err == nil && !rec.LargeModel {
		if _, err := os.Stat(s.runs.Path(id, modelFile)); err == nil {
			return false
		}
	}
	return stages.SizeOf(model) > largeModelBytes
}

// putLargeModel writes a model where its run's label says that it belongs, and returns
// its checksum. A failure is no error, since the model can be trained again.
func (s *Store) putLargeModel(id string, model *Pipeline) uint32 {
	checksum := crc32.NewIEEE()
	fill := func(w io.Writer) error { return model.Save(io.MultiWriter(w, checksum)) }
	if s.label(id) != (Label{}) {
		_ = atomicfile.Write(s.runs.Path(id, modelFile), fill)
	} else if stages.SizeOf(model) <= s.models.Limit {
		_ = s.models.Save(id+".gob", fill)
	}
	return checksum.Sum32()
}

// renewModel keeps a run's model, which has been trained again. A run that was stored
// without one gains it as if it were large.
func (s *Store) renewModel(id string, model *Pipeline) {
	rec, err := s.record(id)
	if _, stored := rec.Checksums[modelFile]; err != nil || stored && !rec.LargeModel {
		return
	}
	checksum := s.putLargeModel(id, model)
	if rec, err := s.record(id); err == nil { // it may have gained scores meanwhile
		rec.Checksums[modelFile], rec.LargeModel, rec.Label = checksum, true, Label{}
		_ = atomicfile.Write(s.runs.Path(id, recordFile), asJSON(rec))
	}
}

// moveLargeModel takes a run's model into its folder if it has a label, and else back to
// the cache. The two may lie on different disks.
func (s *Store) moveLargeModel(id string) error {
	if rec, err := s.record(id); err != nil || !rec.LargeModel {
		return nil //nolint:nilerr // a sweep or a damaged run has no model to move
	}
	from, write := s.runs.Path(id, modelFile), func(fill store.Content) error { _ = s.models.Save(id+".gob", fill); return nil }
	if kept := from; s.label(id) != (Label{}) {
		from, write = s.models.Path(id+".gob"), func(fill store.Content) error { return atomicfile.Write(kept, fill) }
	}
	file, err := os.Open(from)
	if err != nil {
		return nil //nolint:nilerr // it is in its place already, or will be once it is trained again
	}
	err = write(func(w io.Writer) error { _, err := io.Copy(w, file); return err })
	if _ = file.Close(); err != nil {
		return fmt.Errorf("run %s has its label, but its model stays in the cache: %w", id, err)
	}
	_ = os.Remove(from)
	return nil
}
