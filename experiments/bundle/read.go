package bundle

import (
	"archive/zip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"

	"ranklab/experiments"
	"ranklab/internal/memory"
)

var idForm = regexp.MustCompile(`^[0-9a-f]{16}$`)

// unpack checks a bundle against its manifest, and writes the files that this lists
// under home. Anything else in the zip, such as a file manager adds, is passed over.
func unpack(ctx context.Context, file, home string) (m manifest, err error) {
	archive, err := zip.OpenReader(file)
	if errors.As(err, new(*fs.PathError)) {
		return m, err
	} else if err != nil {
		return m, fmt.Errorf("it is no zip, or is cut short: %w", err)
	}
	defer archive.Close()
	z := zipFiles{byName: map[string]*zip.File{}, room: uint64(memory.Limit() / 2)}
	for _, f := range archive.File {
		if z.byName[f.Name] = f; path.Base(f.Name) == manifestName && z.folder == "" {
			z.folder = path.Dir(f.Name) // it may have been unpacked, and zipped again as a folder
		}
	}
	if z.folder == "" {
		return m, fmt.Errorf("it has no %s, so `ranklab bundle` did not write it", manifestName)
	}
	text, err := z.read(manifestName)
	if err != nil {
		return m, err
	}
	switch err := json.Unmarshal(text, &m); {
	case m.Format > format:
		return m, &experiments.NewerFormatError{Path: "it", Format: m.Format, Readable: format}
	case err != nil || m.Format < 1 || len(m.Runs) == 0:
		return m, fmt.Errorf("its %s is damaged", manifestName)
	}
	for _, entry := range m.Runs {
		if !idForm.MatchString(entry.ID) {
			return m, fmt.Errorf("%q is no run's ID", entry.ID)
		}
	}
	for name, hash := range m.Files {
		if err := errors.Join(ctx.Err(), z.extract(name, hash, home)); err != nil {
			return m, err
		}
	}
	return m, nil
}

type zipFiles struct {
	byName map[string]*zip.File
	folder string
	room   uint64 // how much more may be unpacked
}

func (z *zipFiles) read(name string) ([]byte, error) {
	f := z.byName[path.Join(z.folder, name)]
	switch {
	case f == nil:
		return nil, fmt.Errorf("%s is missing from it", name)
	case f.UncompressedSize64 > z.room: // package zip reads no more than is declared
		return nil, fmt.Errorf("it unpacks to more than %s, half of the memory", memory.Format(memory.Limit()/2))
	}
	z.room -= f.UncompressedSize64
	opened, err := f.Open()
	if err != nil {
		return nil, fmt.Errorf("%s is damaged: %w", name, err)
	}
	defer opened.Close()
	content, err := io.ReadAll(opened)
	if err != nil {
		return nil, fmt.Errorf("%s is damaged: %w", name, err)
	}
	return content, nil
}

func (z *zipFiles) extract(name, hash, home string) error {
	local, err := filepath.Localize(name)
	if err != nil {
		return fmt.Errorf("it lists %q, which is no place in a store", name)
	}
	content, err := z.read(name)
	if err != nil {
		return err
	}
	if hashOf(content) != hash {
		return fmt.Errorf("%s is damaged: it does not match its checksum", name)
	}
	local = filepath.Join(home, local)
	if err := os.MkdirAll(filepath.Dir(local), 0o700); err != nil {
		return err
	}
	return os.WriteFile(local, content, 0o600)
}
