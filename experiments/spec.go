package experiments

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"ranklab/algos"
	"ranklab/experiments/internal/protocol"
	"ranklab/internal/atomicfile"
	"ranklab/internal/suggest"
	"ranklab/internal/usage"
)

// Side says which rows a run is scored on.
type Side string

// The sides. Both kinds of validation cut the training side of each split, and
// never see its test rows.
const (
	Test            Side = "test"
	Validation      Side = "validation"
	CrossValidation Side = "cross-validation" // 5-fold
)

// Spec describes one experiment. Only Data and Method are required.
type Spec struct {
	Data     string `json:"data" toml:"data"`                   // a name or a path
	Features string `json:"features" toml:"features,omitempty"` // descriptors, joined by +
	Method   string `json:"method" toml:"method"`
	Protocol string `json:"protocol" toml:"protocol,omitempty"`
	// The run covers Splits splits, from number FirstSplit on.
	Splits     int          `json:"splits" toml:"splits,omitempty"`
	FirstSplit int          `json:"first_split" toml:"first_split,omitempty"`
	Seed       uint64       `json:"seed" toml:"seed"`
	Side       Side         `json:"side" toml:"side,omitempty"`
	Params     algos.Params `json:"params" toml:"params,omitempty"`
	Options    algos.Params `json:"options" toml:"options,omitempty"` // the protocol's
}

// Protocols lists the protocols' names.
func Protocols() []string { return protocol.Names() }

// ProtocolOptions declares the options of a protocol.
func ProtocolOptions(name string) []algos.Param { return protocol.Options(name) }

// Clone returns a copy whose maps are its own, and never nil.
func (s Spec) Clone() Spec {
	params, options := algos.Params{}, algos.Params{}
	maps.Copy(params, s.Params)
	maps.Copy(options, s.Options)
	s.Params, s.Options = params, options
	return s
}

// WithMethod returns the spec for another method. Parameters that were changed
// carry over to a variant of the same method, and to no other.
func (s Spec) WithMethod(name string) Spec {
	from, _ := algos.Lookup(s.Method)
	to, _ := algos.Lookup(name)
	changed, _ := s.Changes()
	s = s.Clone()
	if s.Method == "" || from.Name == to.Name {
		s.Method = name
		return s
	}
	s.Method, s.Params = name, algos.Params{}
	for _, c := range changed {
		if p, err := algos.FindParam(to.Params, c.Param.Name); err == nil && family(from) == family(to) {
			s.Params[p.Name] = c.Value
		}
	}
	return s
}

// WithProtocol returns the spec under another protocol, with those of its
// options that this one has too.
func (s Spec) WithProtocol(name string) Spec {
	s = s.Clone()
	if s.Protocol != "" && s.Protocol != name {
		maps.DeleteFunc(s.Options, func(option string, _ any) bool {
			_, err := algos.FindParam(protocol.Options(name), option)
			return err != nil
		})
	}
	s.Protocol = name
	return s
}

// Change is a setting that differs from its default.
type Change struct {
	Param algos.Param
	Value any
}

// Changes returns the method's parameters and the protocol's options that are
// not at their defaults, in their declared order.
func (s Spec) Changes() (params, options []Change) {
	method, _ := algos.Lookup(s.Method) // an unknown method declares nothing
	return changes(method.Params, s.Params), changes(protocol.Options(s.Protocol), s.Options)
}

func changes(declared []algos.Param, values algos.Params) (changed []Change) {
	defaults, _ := algos.Complete(declared, nil)
	for _, p := range declared {
		if value, err := p.Parse(values[p.Name]); err == nil && value != defaults[p.Name] {
			changed = append(changed, Change{p, value})
		}
	}
	return changed
}

// Args returns the flags with which `ranklab run` makes this run again.
func (s Spec) Args() []string {
	args := []string{"--data", s.Data}
	add := func(wanted bool, words ...string) {
		if wanted {
			args = append(args, words...)
		}
	}
	add(s.Features != "", "--features", s.Features)
	add(s.Method != "", "--method", s.Method)
	add(s.Protocol != "", "--protocol", s.Protocol)
	add(s.Splits > 0, "--splits", fmt.Sprint(s.Splits))
	add(s.FirstSplit > 0, "--first-split", fmt.Sprint(s.FirstSplit))
	args = append(args, "--seed", fmt.Sprint(s.Seed))
	add(s.Side == Validation, "--validate")
	add(s.Side == CrossValidation, "--cross-validate")
	params, options := s.Changes()
	for _, c := range params {
		args = append(args, "--set", c.Param.Name+"="+algos.FormatValue(c.Value))
	}
	for _, c := range options {
		args = append(args, "--set", optionPrefix+"."+c.Param.Name+"="+algos.FormatValue(c.Value))
	}
	return args
}

const specFormat = 1

type specFile struct {
	Format int `toml:"format"`
	Spec
}

// NewerFormatError reports a file that a later release of ranklab wrote.
type NewerFormatError struct {
	Path             string
	Format, Readable int
}

func (e *NewerFormatError) Error() string {
	return fmt.Sprintf("%s has format %d, and this ranklab reads up to format %d: update ranklab", e.Path, e.Format, e.Readable)
}

// ReadSpec reads a spec from a TOML file. A relative data path is taken from the
// file's folder, if it exists there.
func ReadSpec(path string) (Spec, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return Spec{}, err
	}
	var file specFile
	text = bytes.TrimPrefix(text, []byte("\ufeff"))
	err = toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(&file)
	if file.Format > specFormat {
		return Spec{}, &NewerFormatError{path, file.Format, specFormat}
	}
	if err != nil {
		return Spec{}, fmt.Errorf("%s: %w", path, explainTOML(err))
	}
	if beside := filepath.Join(filepath.Dir(path), file.Data); file.Data != "" && !filepath.IsAbs(file.Data) {
		if _, err := os.Stat(beside); err == nil {
			file.Data = beside
		}
	}
	return file.Spec, nil
}

func explainTOML(err error) error {
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		keys := strings.Fields("format data features method protocol splits first_split seed side params options")
		return fmt.Errorf("line %d: %w", line, suggest.Unknown("key", strings.Join(unknown.Errors[0].Key(), "."), keys))
	}
	if malformed, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := malformed.Position()
		return fmt.Errorf("line %d: %w", line, err)
	}
	return err
}

// WriteSpec writes a spec as TOML, for ReadSpec and --spec.
func WriteSpec(path string, spec Spec) error {
	return atomicfile.Write(path, func(w io.Writer) error { return encodeSpec(w, spec) })
}

func encodeSpec(w io.Writer, spec Spec) error {
	spec = spec.Clone()
	for _, values := range []algos.Params{spec.Params, spec.Options} {
		for name, value := range values { // write 64, not 64.0
			if number, ok := value.(float64); ok && number == math.Trunc(number) && math.Abs(number) < 1e15 {
				values[name] = int64(number)
			}
		}
	}
	return toml.NewEncoder(w).Encode(specFile{specFormat, spec})
}

// checkRequest refuses what is wrong with a spec whatever its data holds.
func (s Spec) checkRequest() error {
	const maxSplits = 10000
	switch {
	case s.Data == "":
		return usage.Errorf("no data: give --data, such as demo-landmarks or demo-people")
	case s.Splits < 0 || s.FirstSplit < 0 || s.Splits > maxSplits || s.FirstSplit > maxSplits:
		return usage.Errorf("splits must lie between 1 and %d", maxSplits)
	case s.Seed > math.MaxInt64:
		return usage.Errorf("the seed must not exceed %d", int64(math.MaxInt64))
	}
	if err := oneOf("protocol", s.Protocol, Protocols()); err != nil {
		return err
	}
	return oneOf("side", string(s.Side), []string{string(Test), string(Validation), string(CrossValidation)})
}

// oneOf accepts a known name, or none.
func oneOf(kind, name string, known []string) error {
	for _, candidate := range known {
		if name == candidate || name == "" {
			return nil
		}
	}
	return suggest.Unknown(kind, name, known)
}
