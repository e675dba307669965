package data

import (
	"crypto/sha256"
	"fmt"
	"image"
	"io"
	"io/fs"
	"os"
	"sync/atomic"

	"ranklab/data/internal/array"
	"ranklab/data/internal/picture"
)

// ReadPicture decodes a JPEG, PNG, BMP, PGM, PPM, TIFF, WebP or GIF file, upright
// and opaque.
func ReadPicture(path string) (*image.NRGBA, error) {
	return pictureFiles([]string{path}, openOnDisk, "").Image(0)
}

func openOnDisk(path string) (fs.File, error) { return os.Open(path) }

// filePictures are pictures in files, on disk or in an archive.
type filePictures struct {
	paths   []string
	open    func(path string) (fs.File, error)
	prefix  string // goes before a path in messages
	digests []atomic.Pointer[[32]byte]
}

func pictureFiles(paths []string, open func(string) (fs.File, error), prefix string) *filePictures {
	return &filePictures{paths, open, prefix, make([]atomic.Pointer[[32]byte], len(paths))}
}

func (p *filePictures) Image(i int) (*image.NRGBA, error) {
	content, err := p.content(i)
	var decoded *image.NRGBA
	if err == nil {
		decoded, err = picture.Decode(content)
	}
	return decoded, inFile(p.prefix+p.paths[i], err)
}

func (p *filePictures) Digest(i int) ([32]byte, error) {
	if known := p.digests[i].Load(); known != nil {
		return *known, nil
	}
	content, err := p.content(i)
	if err != nil {
		return [32]byte{}, inFile(p.prefix+p.paths[i], err)
	}
	sum := sha256.Sum256(content)
	p.digests[i].Store(&sum)
	return sum, nil
}

func (p *filePictures) content(i int) ([]byte, error) {
	file, err := p.open(p.paths[i])
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if info.Size() < 0 || info.Size() > picture.MaxBytes {
		return nil, fmt.Errorf("it is %d bytes long, and the limit for a picture is %d: shrink or remove it", info.Size(), picture.MaxBytes)
	}
	content := make([]byte, info.Size())
	if _, err = io.ReadFull(file, content); err == nil {
		_, err = io.CopyN(io.Discard, file, 1) // an archive verifies its checksum at the end
		if err == io.EOF {
			err = nil
		}
	}
	return content, array.Cause(err)
}
