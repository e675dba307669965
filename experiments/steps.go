package experiments

import (
	"maps"
	"slices"
	"strings"

	"ranklab/algos"
	"ranklab/experiments/internal/post"
	"ranklab/internal/usage"
)

// Step describes a post-processing step.
type Step struct {
	Name     string        `json:"name"`
	Summary  string        `json:"summary"`
	Citation string        `json:"citation"`
	Params   []algos.Param `json:"params"` // under their full names, such as aqe.k
}

// Steps lists the post-processing steps, in the order in which they run.
func Steps() (steps []Step) {
	for _, e := range post.Entries {
		steps = append(steps, Step{e.Name, e.Summary, e.Citation, post.Params(e)})
	}
	return steps
}

// Steps names the spec's post-processing steps in their order, whether Post or an
// option of the protocol asks for them.
func (s Spec) Steps() []string { return post.Names(s.chain().Entries()) }

// DeclaredPostParams declares the parameters of the steps in Post.
func (s Spec) DeclaredPostParams() []algos.Param {
	steps, _ := post.Parse(s.Post) // checkRequest reports a mistake
	return post.Params(steps...)
}

// PostChanges is Changes for the parameters of the steps in Post.
func (s Spec) PostChanges() []Change { return changes(s.DeclaredPostParams(), s.PostParams) }

// WithPost returns the spec with other steps, such as "whiten+aqe" or "none". Those
// that it already had keep their parameters.
func (s Spec) WithPost(text string) (Spec, error) {
	steps, err := post.Parse(text)
	s = s.Clone()
	s.Post = post.Join(steps)
	maps.DeleteFunc(s.PostParams, func(name string, _ any) bool { return !declares(post.Params(steps...), name) })
	return s, err
}

// stepsText adds re-ranking to Post if the protocol's options ask for it.
func (s Spec) stepsText() string {
	if s.Options.Bool(post.Rerank.Name) && !strings.HasSuffix(s.Post, post.Rerank.Name) {
		return s.Post + "+" + post.Rerank.Name
	}
	return s.Post
}

// chain returns the spec's steps with their settings.
func (s Spec) chain() post.Chain {
	text, values := s.stepsText(), algos.Params{}
	if text == "" {
		return post.Chain{}
	}
	if s.Options.Bool(post.Rerank.Name) {
		for _, c := range changes(post.Rerank.Options()[1:], s.Options) {
			values[strings.Replace(c.Param.Name, "_", ".", 1)] = c.Value
		}
	}
	for _, c := range s.PostChanges() {
		values[c.Param.Name] = c.Value
	}
	steps, _ := post.Parse(text)
	values, _ = algos.Complete(post.Params(steps...), values)
	return post.Chain{Steps: post.Join(steps), Values: values}
}

// withoutSteps returns the spec with no step, and no option that sets one.
func (s Spec) withoutSteps() Spec {
	s = s.Clone()
	s.Post, s.PostParams = "", nil
	maps.DeleteFunc(s.Options, func(name string, _ any) bool { return declares(post.Rerank.Options(), name) })
	return s
}

// Admits reports why a method cannot run with the spec's steps or direction.
func (s Spec) Admits(m algos.Method) error {
	if _, err := post.Parse(s.stepsText()); err != nil {
		return err
	}
	if step := s.chain().OnVectors(); step != "" && m.Task == algos.Hashing {
		return usage.Errorf("the step %s needs real-valued vectors, and %s gives codes: use a method such as cosine", step, m.Name)
	}
	if s.crossModal() && !m.EncodesText {
		var able []string
		for _, other := range slices.DeleteFunc(algos.Methods(), func(m algos.Method) bool { return !m.EncodesText || m.VariantOf != "" }) {
			able = append(able, other.Name)
		}
		return usage.Errorf("%s encodes no text, which protocol.direction=%s needs; these do: %s", m.Name, s.Options.Choice("direction"), strings.Join(able, ", "))
	}
	return nil
}
