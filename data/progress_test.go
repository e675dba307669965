package data

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ranklab/internal/parallel"
)

func TestReadingReportsAndStops(t *testing.T) {
	text := []byte("label,a,b\n" + strings.Repeat("0,1.5,2\n1,3,4.5\n", 200000))
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	_, _ = zipper.Write(text)
	_ = zipper.Close()
	for step, file := range map[string]struct {
		name    string
		content []byte
	}{"reading": {"set.csv", text}, "unpacking": {"set.csv.gz", packed.Bytes()}} {
		path := filepath.Join(t.TempDir(), file.name)
		if err := os.WriteFile(path, file.content, 0o600); err != nil {
			t.Fatal(err)
		}
		var reports []parallel.Report
		ctx, cancel := context.WithCancel(t.Context())
		_, err := Open(parallel.WithReports(ctx, func(r parallel.Report) { reports = append(reports, r); cancel() }), path, Options{Home: t.TempDir()})
		if cancel(); !errors.Is(err, context.Canceled) || len(reports) == 0 || reports[0].Name != step || reports[0].Share >= 1 {
			t.Errorf("%s gave %v, after the reports %v", file.name, err, reports)
		}
	}
}
