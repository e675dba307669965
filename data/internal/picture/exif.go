package picture

import (
	"bytes"
	"encoding/binary"
	"image"

	"github.com/disintegration/imaging"
)

// upright undoes an EXIF orientation.
func upright(picture *image.NRGBA, orientation int) *image.NRGBA {
	turns := []func(image.Image) *image.NRGBA{2: imaging.FlipH, imaging.Rotate180, imaging.FlipV,
		imaging.Transpose, imaging.Rotate270, imaging.Transverse, imaging.Rotate90}
	if orientation < 2 || orientation >= len(turns) {
		return picture
	}
	return turns[orientation](picture)
}

// orientation returns the EXIF orientation of a JPEG, PNG, WebP or TIFF file, or 0.
func orientation(content []byte) int {
	block := bytes.TrimPrefix(exifBlock(content), []byte(exifMark))
	if len(block) < 8 {
		return 0
	}
	var order binary.ByteOrder
	switch string(block[:4]) {
	case "II*\x00":
		order = binary.LittleEndian
	case "MM\x00*":
		order = binary.BigEndian
	default:
		return 0
	}
	const orientationTag, entrySize = 0x0112, 12
	directory := after(block, int(order.Uint32(block[4:])))
	if len(directory) < 2 {
		return 0
	}
	entries := directory[2:]
	for n := order.Uint16(directory); n > 0 && len(entries) >= entrySize; n, entries = n-1, entries[entrySize:] {
		if order.Uint16(entries) == orientationTag {
			return int(order.Uint16(entries[8:]))
		}
	}
	return 0
}

const exifMark = "Exif\x00\x00"

// exifBlock returns the file from the start of its EXIF data. A TIFF file is its own.
func exifBlock(content []byte) []byte {
	switch {
	case bytes.HasPrefix(content, []byte("\xff\xd8")):
		const startOfScan = 0xda
		for rest := content[2:]; len(rest) > 4 && rest[1] != startOfScan; rest = after(rest, 2+int(binary.BigEndian.Uint16(rest[2:]))) {
			if bytes.HasPrefix(rest[4:], []byte(exifMark)) {
				return rest[4:]
			}
		}
	case bytes.HasPrefix(content, []byte("\x89PNG")):
		for rest := after(content, 8); len(rest) > 8; rest = after(rest, 12+int(binary.BigEndian.Uint32(rest))) {
			if string(rest[4:8]) == "eXIf" {
				return rest[8:]
			}
		}
	case bytes.HasPrefix(content, []byte("RIFF")):
		for rest := after(content, 12); len(rest) > 8; rest = after(rest, 8+(int(binary.LittleEndian.Uint32(rest[4:]))+1)&^1) {
			if string(rest[:4]) == "EXIF" {
				return rest[8:]
			}
		}
	}
	return content
}

func after(content []byte, n int) []byte { return content[min(n, len(content)):] }
