package paper

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ranklab/experiments"
	"ranklab/experiments/compare"
	"ranklab/experiments/report"
	"ranklab/internal/atomicfile"
	"ranklab/internal/usage"
	"ranklab/internal/version"
)

// signature is near the top of every .tex file that ranklab writes.
const signature = "% Made by ranklab"

// Options holds the choices that do not change a paper's numbers.
type Options struct {
	// Fill carries out a part of the work. By default it is compare.Plan.Run, on this machine.
	Fill func(context.Context, *compare.Plan) ([]*experiments.Result, error)
	// Wrote, if set, is told of each file.
	Wrote func(path string)
}

// Make runs what the store lacks, and writes each item as soon as its runs have ended. An
// item that fails does not stop the others. It returns the results, each once.
func (plan *Plan) Make(ctx context.Context, options Options) (all []*experiments.Result, failures error) {
	if options.Fill == nil {
		options.Fill = func(ctx context.Context, p *compare.Plan) ([]*experiments.Result, error) {
			return p.Run(ctx, compare.Options{})
		}
	}
	if options.Wrote == nil {
		options.Wrote = func(string) {}
	}
	_, folder := plan.paper.folder()
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return nil, err
	}
	for _, j := range plan.jobs {
		results, whole, err := j.fill(ctx, options)
		for _, result := range results {
			if !slices.ContainsFunc(all, func(other *experiments.Result) bool { return other.ID == result.ID }) {
				all = append(all, result)
			}
		}
		if whole {
			err = errors.Join(err, plan.write(ctx, j, results, options.Wrote))
		}
		if ctx.Err() != nil {
			return all, ctx.Err()
		} else if err != nil {
			failures = errors.Join(failures, j.failed(err))
		}
	}
	return all, errors.Join(failures, plan.writeIndex(ctx, options.Wrote))
}

// fill also reports whether every run has ended, if only by failing.
func (j *job) fill(ctx context.Context, options Options) (results []*experiments.Result, whole bool, failures error) {
	for _, b := range j.batches {
		ended, err := options.Fill(ctx, b.plan)
		if results, failures = append(results, j.shown(b, ended)...), errors.Join(failures, err); len(ended) < b.plan.Len() {
			return results, false, failures
		}
	}
	return results, true, failures
}

func (plan *Plan) pathOf(name, ending string) string {
	_, folder := plan.paper.folder()
	return filepath.Join(folder, name+"."+ending)
}

// latexName returns how the paper's own LaTeX, beside its file, refers to an output.
func (plan *Plan) latexName(name, ending string) string {
	folder, _ := plan.paper.folder()
	return filepath.ToSlash(filepath.Join(folder, name+"."+ending))
}

// command names no folder, so that a submitted file tells nothing of its author's machine.
func (plan *Plan) command() string { return report.Command("paper", filepath.Base(plan.paper.path)) }

func (plan *Plan) optionsFor(j *job, ending string) report.Output {
	options := j.options
	if options.Commands = []string{plan.command()}; ending == "pdf" {
		options.Float = plan.latexName(j.Name, ending)
	}
	return options
}

// checkOutputs refuses, before anything trains, a file that could not or must not be written.
func (plan *Plan) checkOutputs(ctx context.Context) error {
	paths := []string{plan.pathOf(indexName, "tex")}
	for _, j := range plan.jobs {
		paths = append(paths, plan.pathOf(j.Name, "tex"))
		for _, ending := range j.formats() {
			paths = append(paths, plan.pathOf(j.Name, ending))
			if err := plan.optionsFor(j, ending).Check(plan.pathOf(j.Name, ending), j.pending()); err != nil {
				return j.failed(err)
			}
		}
	}
	for _, path := range paths {
		if err := plan.runner.WriteOutput(ctx, path, nil, func(string) error { return nil }); err != nil {
			return err
		}
		if filepath.Ext(path) == ".tex" && exists(path) && !holds(path, signature) {
			return usage.Errorf("%s was not written by ranklab, and would be replaced: move it, or change name or out in %s", path, plan.paper.path)
		}
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func holds(path, text string) bool {
	content, _ := os.ReadFile(path) // one that cannot be read holds nothing
	return strings.Contains(string(content), text)
}

func (plan *Plan) write(ctx context.Context, j *job, results []*experiments.Result, wrote func(string)) error {
	stamp := ""
	if j.options.Figure == report.Ranked {
		// Pictures need the models, and one that the store does not keep would be trained again.
		stamp = plan.stampOf(j, results)
		if holds(plan.pathOf(j.Name, "tex"), stamp) && !slices.ContainsFunc(j.formats(), func(ending string) bool { return !exists(plan.pathOf(j.Name, ending)) }) {
			return nil
		}
	}
	for _, ending := range slices.Backward(j.formats()) { // the stamp comes last
		options := plan.optionsFor(j, ending)
		options.Commands[0] += stamp
		if err := report.Write(ctx, plan.runner, plan.pathOf(j.Name, ending), results, options); err != nil {
			return err
		}
		if wrote(plan.pathOf(j.Name, ending)); options.Float != "" {
			wrote(plan.pathOf(j.Name, "tex"))
		}
	}
	return nil
}

// stampOf returns a comment for the shell, with a hash of all that decides a job's files.
func (plan *Plan) stampOf(j *job, results []*experiments.Result) string {
	decisive := []any{version.Number, plan.optionsFor(j, "pdf"), j.formats()}
	for _, run := range results {
		decisive = append(decisive, run.ID, run.DataName, run.Columns, run.Status)
	}
	text, _ := json.Marshal(decisive) // these are plain values
	return fmt.Sprintf(" # %.8x", sha256.Sum256(text))
}

func (plan *Plan) writeIndex(ctx context.Context, wrote func(string)) error {
	text := "% Needs \\usepackage{booktabs,graphicx}.\n" + signature + " " + version.Number + " with:\n%   " + plan.command() + "\n"
	for _, j := range plan.jobs {
		if exists(plan.pathOf(j.Name, "tex")) {
			text += `\input{` + plan.latexName(j.Name, "tex") + "}\n"
		}
	}
	return plan.runner.WriteOutput(ctx, plan.pathOf(indexName, "tex"), nil, func(path string) error {
		err := atomicfile.WriteBytes(path, []byte(text))
		if err == nil {
			wrote(path)
		}
		return err
	})
}
