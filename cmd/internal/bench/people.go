//go:build linux

package main

import (
	"bytes"
	"fmt"
	"image"
	"image/jpeg"
	"math/rand/v2"
	"os"
	"path/filepath"

	"ranklab/internal/memory"
)

// mining times tprl on ten times the training rows, and the release on the larger set.
func (b *bench) mining() ([]row, error) {
	const flags = "--method tprl --splits 1 --set protocol.test_identities=100"
	small, err := b.alone("1300-people-rows.npz", flags)
	if err != nil {
		return nil, err
	}
	file, err := b.generated("cuhk03.npz")
	if err != nil {
		return nil, err
	}
	rows, err := b.againstRelease("`tprl` on 13,000 training rows × 2,048 (synthetic)", contest{file: file, metric: "rank1", flags: flags})
	return append([]row{{"`tprl` on 1,300 training rows × 2,048 (synthetic)", small.String(), "", memory.Format(small.bytes)}}, rows...), err
}

// marketPictures goes from pictures to scores, so it includes describing them.
func (b *bench) marketPictures() (rows []row, err error) {
	folder, err := b.generated("market-pictures")
	if err != nil {
		return nil, err
	}
	// What release 1.0.0 calls lomo is lomo-v1, which is quicker to compute.
	for _, run := range [][2]string{{"xqda", "lomo-v1"}, {"xqda", "lomo"}, {"tprl-plus", "lomo"}} {
		flags := "--splits 1 --method " + run[0] + " --features "
		more, err := b.once().againstRelease(fmt.Sprintf("`%s` on `%s` of 12,936 + 3,368 + 19,732 pictures (synthetic)", run[0], run[1]),
			contest{file: folder, metric: "rank1", flags: flags + run[1], releaseFlags: flags + "lomo", limit: 3e9})
		if rows = append(rows, more...); err != nil {
			return nil, err
		}
	}
	return rows, nil
}

// writeMarketPictures draws a set with the folders and the sizes of Market-1501.
func writeMarketPictures(path string) error {
	const cameras = 6
	rng := rand.New(rand.NewPCG(0, 0))
	for _, side := range []struct {
		folder                  string
		pictures, first, people int
	}{{"bounding_box_train", 12936, 1, 751}, {"query", 3368, 752, 750}, {"bounding_box_test", 19732, 752, 750}} {
		if err := os.MkdirAll(filepath.Join(path, side.folder), 0o755); err != nil {
			return err
		}
		for i := range side.pictures {
			person, camera := side.first+i%side.people, 1+rng.IntN(cameras)
			var encoded bytes.Buffer
			if err := jpeg.Encode(&encoded, drawPerson(person, camera, rng), nil); err != nil {
				return err
			}
			name := fmt.Sprintf("%04d_c%ds1_%06d_00.jpg", person, camera, len(side.folder)*20000+i)
			if err := os.WriteFile(filepath.Join(path, side.folder, name), encoded.Bytes(), 0o600); err != nil {
				return err
			}
		}
	}
	return nil
}

// drawPerson paints the person's four bands of colour on a random background, shifted, in
// the camera's light and with noise.
func drawPerson(person, camera int, rng *rand.Rand) image.Image {
	const width, height, bands = 64, 128, 4
	looks, light := rand.New(rand.NewPCG(1, uint64(person))), rand.New(rand.NewPCG(2, uint64(camera)))
	var colours [bands + 1][3]float64 // the last is the background
	for channel := range 3 {
		gain := 0.7 + 0.3*light.Float64() + 0.2*rng.Float64()
		for band := range bands {
			colours[band][channel] = gain * (40 + 130*looks.Float64() + 25*rng.Float64())
		}
		colours[bands][channel] = 60 + 100*rng.Float64()
	}
	picture, left, top := image.NewRGBA(image.Rect(0, 0, width, height)), 8+rng.IntN(12), rng.IntN(16)
	for at := range width * height {
		x, y, band := at%width-left, at/width-top, bands
		if x >= 0 && x < 36 && y >= 0 {
			band = min(y/28, bands)
		}
		for channel, value := range colours[band] {
			picture.Pix[4*at+channel] = uint8(value + 20*rng.Float64())
		}
		picture.Pix[4*at+3] = 255
	}
	return picture
}
