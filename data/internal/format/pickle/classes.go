package pickle

import (
	"fmt"
	"strings"

	"ranklab/data/internal/format/array"
)

// class is the full name of a class or function.
type class string

// formerModules gives today's names for those of Python 2 and NumPy 1.
var formerModules = strings.NewReplacer("__builtin__", "builtins", "numpy.core", "numpy._core")

func classOf(module, name string) class { return class(formerModules.Replace(module) + "." + name) }

// builder makes the value that a call stands for.
type builder func(in *interpreter, c *call) (any, error)

// builder returns how a class's calls are interpreted, or nil. These are all that a
// pickle can have done.
func (c class) builder() builder {
	switch c {
	case "builtins.dict", "collections.OrderedDict", "collections.defaultdict", "easydict.EasyDict":
		return (*interpreter).mapping
	case "builtins.list", "builtins.tuple", "builtins.set", "builtins.frozenset", "torch.Size",
		"torch._utils._rebuild_parameter", "torch._utils._rebuild_parameter_with_state":
		return (*interpreter).firstArgument
	case "numpy._core.multiarray._reconstruct":
		return (*interpreter).ndarray
	case "numpy._core.numeric._frombuffer":
		return (*interpreter).fromBuffer
	case "numpy._core.multiarray.scalar":
		return (*interpreter).scalar
	case "torch._utils._rebuild_tensor", "torch._utils._rebuild_tensor_v2", "torch._utils._rebuild_tensor_v3":
		return (*interpreter).tensor
	case "torch._tensor._rebuild_from_type_v2", "torch._tensor._rebuild_from_type":
		return (*interpreter).subclassOfTensor
	case "_codecs.encode", "builtins.bytes", "builtins.bytearray":
		return func(_ *interpreter, c *call) (any, error) { return string(bytesOf(c)), nil }
	case "copyreg._reconstructor":
		return (*interpreter).reconstructed
	}
	if c.sparseFormat() != "" {
		return (*interpreter).sparse
	}
	return nil
}

// isUnderstood reports whether a class has a builder, or is an argument of one.
func (c class) isUnderstood() bool {
	_, isElement := torchElements[c]
	return c.builder() != nil || isElement || c == "numpy.ndarray" || c == "numpy.dtype" || c == embeddedStorage
}

// sparseFormat returns "csr", "csc" or "coo" for SciPy's classes of those formats.
func (c class) sparseFormat() string {
	for _, format := range []string{"csr", "csc", "coo"} {
		if strings.HasPrefix(string(c), "scipy.sparse.") && (strings.HasSuffix(string(c), format+"_matrix") || strings.HasSuffix(string(c), format+"_array")) {
			return format
		}
	}
	return ""
}

// problem says that a class is not read, and how to convert the file.
func (c class) problem() string {
	advice := conversion
	switch library, _, _ := strings.Cut(string(c), "."); library {
	case "pandas":
		advice = `if you trust the file, convert it in Python: pandas.read_pickle(FILE).to_parquet("set.parquet")`
	case "joblib":
		advice = strings.Replace(advice, `pickle.load(open(FILE, "rb"))`, "joblib.load(FILE)", 1)
	case "torch":
		advice = strings.Replace(advice, `pickle.load(open(FILE, "rb"))`, "torch.load(FILE, weights_only=False)", 1)
	}
	return fmt.Sprintf("it names %.100q, which is neither an array nor plain data, and nothing that a pickle names is run: %s", string(c), advice)
}

func (c class) unreadable() *array.Variable {
	return &array.Variable{Type: fmt.Sprintf("%.40s", string(c)), Problem: c.problem()}
}
