package catalog

import (
	"cmp"
	"context"
	"crypto/md5"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"ranklab/data/internal/catalog/download"
	"ranklab/data/internal/dataset"
	"ranklab/data/internal/disk"
	"ranklab/data/internal/layout"
	"ranklab/data/internal/naming"
	"ranklab/data/internal/tree"
	"ranklab/internal/home"
)

// Publication mirrors data.Publication.
type Publication struct{ Name, About, Terms, URL, Ask, MD5 string }

const (
	people = "The pictures show real people, and the set is its authors'. Use it for research, do not pass it on, keep to any terms in the archive, and cite "
	form   = "ask with the form at https://www.ee.cuhk.edu.hk/~xgwang/CUHK_identification.html"
	list   = "no public copy with tags is known: ask the authors of the DHPE paper, and bring it as an image list with the columns path, label and tags"
)

// Publications lists the papers' sets.
var Publications = []Publication{
	{Name: layout.VIPeR, About: "VIPeR: 632 people, two cameras", Terms: people + "Gray, Brennan and Tao, PETS 2007.",
		URL: "http://users.soe.ucsc.edu/~manduchi/VIPeR.v1.0.zip", MD5: "1c2d9fc1cc800332567a0da25a1ce68c"},
	{Name: layout.ThreeDPS, About: "3DPeS: 192 people, several views", Terms: people + "Baltieri, Vezzani and Cucchiara, 2011.",
		URL: "http://imagelab.ing.unimore.it/3DPeS/3dPES_data/3DPeS_ReId_Snap.zip"},
	{Name: layout.CUHK01, About: "CUHK01: 971 people, two cameras", Terms: people + "Li, Zhao and Wang, ACCV 2012.",
		Ask: form, MD5: "e6d55c0da26d80cda210a2edeb448e98"},
	{Name: layout.CUHK03, About: "CUHK03: 1,467 people, five pairs of cameras", Terms: people + "Li, Zhao, Xiao and Wang, CVPR 2014.",
		Ask: form, MD5: "728939e58ad9f0ff53e521857dd8fb43"},
	{Name: layout.Market, About: "Market-1501: 1,501 people, six cameras", Terms: people + "Zheng et al., ICCV 2015.",
		Ask: "it may not be redistributed: ask its authors (Zheng et al., ICCV 2015)"},
	{Name: "mmparis", About: "MMParis: tagged photos of landmarks in Paris", Terms: "Keep to the terms of whoever gave you the address.", Ask: list},
	{Name: "landmark101", About: "Landmark-101: tagged photos of 101 landmarks", Terms: "Keep to the terms of whoever gave you the address.", Ask: list},
}

// Fetch downloads a set unless that was done before, opens it and adds it.
func Fetch(ctx context.Context, p Publication, o dataset.Options) (*dataset.Set, error) {
	if p.URL == "" {
		return nil, fmt.Errorf("%s cannot be fetched: %s. Then run: ranklab data add PATH --name %s", p.Name, p.Ask, p.Name)
	}
	dirs, err := home.Find(o.Home)
	if err != nil {
		return nil, err
	}
	path := filepath.Join(dirs.Data, "downloads", naming.Slug(p.Name)+".zip")
	if earlier, _ := findAdded(p.Name, o); earlier != path && disk.Exists(earlier) { // an unreadable record is replaced
		return nil, fmt.Errorf("%s is already added, from %s", p.Name, earlier)
	}
	if !disk.Exists(path) {
		if err := p.download(ctx, path, o); err != nil {
			return nil, fmt.Errorf("fetching %s: %w", p.Name, err)
		}
	}
	d, err := Open(ctx, path, o)
	if err != nil {
		return nil, err
	}
	if d.Name = p.Name; p.MD5 == "" {
		d.Notes = append(d.Notes, "no checksum of this archive is known, so only its own checksums of each picture were verified")
	}
	return d, Add(p.Name, path, o)
}

func (p Publication) download(ctx context.Context, path string, o dataset.Options) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	lock := flock.New(path + ".lock")
	if mine, err := lock.TryLock(); !mine {
		return cmp.Or(err, fmt.Errorf("another ranklab is writing %s", path))
	}
	defer lock.Close()
	partial := path + ".part"
	err := download.Resume(ctx, p.URL, partial, func(done, total int64) { o.Advance("downloading "+p.Name, int(done), int(total)) })
	if err != nil {
		return err
	}
	if err := p.verify(partial); err != nil {
		_ = os.Remove(partial) // the first error is the one that matters
		return fmt.Errorf("what %s sent was discarded, because %w", p.URL, err)
	}
	return os.Rename(partial, path)
}

func (p Publication) verify(path string) error {
	handle, size, err := disk.Open(path)
	if err != nil {
		return err
	}
	defer handle.Close()
	sum := md5.New()
	if _, err := io.Copy(sum, handle); err != nil {
		return err
	}
	if got := hex.EncodeToString(sum.Sum(nil)); p.MD5 != "" && got != p.MD5 {
		return fmt.Errorf("its MD5 checksum is %s, not %s: try again, or name a mirror with --url", got, p.MD5)
	}
	_, err = tree.Zip(handle, size)
	return err
}
