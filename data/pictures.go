package data

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"image"
	"io"
	"io/fs"
	"sync/atomic"

	"ranklab/data/internal/format/array"
	"ranklab/data/internal/picture"
	"ranklab/internal/linalg"
)

// ReadPicture decodes a JPEG, PNG, BMP, PGM, PPM, TIFF, WebP or GIF file, upright
// and opaque.
func ReadPicture(path string) (*image.NRGBA, error) {
	return pictureFiles([]string{path}, openOnDisk, "").Image(0)
}

func openOnDisk(path string) (fs.File, error) {
	file, _, err := openRegular(path)
	return file, err
}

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
		if errors.Is(err, io.EOF) {
			err = nil
		}
	}
	return content, array.Cause(err)
}

// pixelPictures are pictures whose bytes, from 0 to 255, are rows of a matrix:
// grey, or red, green and blue.
type pixelPictures struct {
	width, height int
	x             Matrix
}

func (p pixelPictures) Image(i int) (*image.NRGBA, error) {
	return fromPixels(p.x.Row(i), p.width, p.height), nil
}

func (p pixelPictures) Digest(i int) ([32]byte, error) {
	return sha256.Sum256(fmt.Appendf(nil, "%d %x", p.width, sha256.Sum256(linalg.Bytes(p.x.Row(i))))), nil
}

func fromPixels(values []float32, width, height int) *image.NRGBA {
	drawn := image.NewNRGBA(image.Rect(0, 0, width, height))
	channels := len(values) / (width * height)
	for k := range width * height {
		for c := range 3 {
			drawn.Pix[4*k+c] = uint8(values[k*channels+c%channels])
		}
		drawn.Pix[4*k+3] = 255
	}
	return drawn
}
