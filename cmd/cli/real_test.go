package cli

import (
	"testing"

	"ranklab/internal/testenv"
)

// The floors in this file are the project's targets for the default settings.

func TestDHPEOnDiv150(t *testing.T) {
	freshStore(t)
	runs := decodedRuns(t, line("compare --data DATA --methods dhpe,dhpe-i,itq --bits 64 --splits 3", testenv.Data(t, "div150.npz"))...)
	dhpe, untagged, itq := runs[0].Metrics, runs[1].Metrics, runs[2].Metrics
	if dhpe["map@50"].Mean < 0.31 || dhpe["precision@50"].Mean < 0.28 || itq["map@50"].Mean < 0.24 || untagged["map@50"].Mean >= dhpe["map@50"].Mean {
		t.Errorf("dhpe %v\ndhpe-i %v\nitq %v", dhpe, untagged, itq)
	}
}

func TestTPRLOnVIPeR(t *testing.T) {
	freshStore(t)
	runs := decodedRuns(t, line("compare --data DATA --methods tprl,dictl,xqda --splits 10", testenv.Data(t, "viper"))...)
	tprl, dictl, xqda := runs[0].Metrics["rank1"].Mean, runs[1].Metrics["rank1"].Mean, runs[2].Metrics["rank1"].Mean
	if tprl < 0.32 || tprl-dictl < 0.08 || xqda < 0.33 {
		t.Errorf("rank-1: tprl %v, dictl %v, xqda %v", tprl, dictl, xqda)
	}
	for i, point := range runs[0].Trace[1:] {
		if before := runs[0].Trace[i]; point.Split == before.Split && point.Objective > before.Objective {
			t.Errorf("the objective rose from %+v to %+v", before, point)
		}
	}
}
