package linalg

import (
	"context"
	"errors"
	"math/rand/v2"
	"testing"

	"ranklab/internal/parallel"
)

func TestLongStepsReportAndStop(t *testing.T) {
	symmetric := func(n int) Matrix64 {
		a, random := New[float64](n, n), rand.New(rand.NewPCG(1, 2))
		for i := range n {
			for j := range i {
				a.Set(i, j, random.Float64())
				a.Set(j, i, a.At(i, j))
			}
			a.Set(i, i, float64(n))
		}
		return a
	}
	a := symmetric(2000)
	factor, _ := NewCholesky(a)
	for name, work := range map[string]func(){
		"multiplying":              func() { Mul(a, a) },
		"factorising":              func() { _, _ = NewCholesky(a) },
		"solving":                  func() { factor.Solve(a) },
		"finding eigenvectors":     func() { _, _ = EigenSym(a) },
		"finding singular vectors": func() { _, _ = NewSVD(a) },
	} {
		ctx, cancel := context.WithCancel(t.Context())
		var reports []parallel.Report
		err := func() (err error) {
			defer parallel.Watch(parallel.WithReports(ctx, func(r parallel.Report) { reports = append(reports, r); cancel() }))(&err)
			work()
			return nil
		}()
		if cancel(); !errors.Is(err, context.Canceled) || len(reports) < 2 {
			t.Fatalf("%s gave %v, after the reports %v", name, err, reports)
		}
		if first := reports[0]; first.Name != name || first.Share <= 0 || first.Share > 0.2 || reports[len(reports)-1].Name != "" {
			t.Errorf("%s reported %v", name, reports)
		}
	}
}
