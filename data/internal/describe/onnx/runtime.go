package onnx

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"

	"ranklab/internal/dynlib"
)

// apiVersion asks for the C interface of onnxruntime 1.10, which all later ones keep.
const apiVersion = 10

type (
	handle uintptr // to an object that onnxruntime owns
	status uintptr // 0, or a failure
)

// runtimeAPI holds the functions of OrtApi that are used, under their C names.
type runtimeAPI struct {
	env, allocator handle
	version        string

	getErrorMessage                func(status) string
	createEnv                      func(severity int32, name string, out *handle) status
	disableTelemetryEvents         func(env handle) status
	createSessionFromArray         func(env handle, model *byte, length uintptr, options handle, out *handle) status
	run                            func(session, options handle, inputNames **byte, inputs *handle, inputCount uintptr, outputNames **byte, outputCount uintptr, outputs *handle) status
	createSessionOptions           func(out *handle) status
	setIntraOpNumThreads           func(options handle, threads int32) status
	addSessionConfigEntry          func(options handle, key, value string) status
	createRunOptions               func(out *handle) status
	runOptionsSetTerminate         func(options handle) status
	createTensorAsOrtValue         func(allocator handle, shape *int64, rank uintptr, kind element, out *handle) status
	getTensorMutableData           func(value handle, out *unsafe.Pointer) status
	getTensorElementType           func(info handle, out *element) status
	getDimensionsCount             func(info handle, out *uintptr) status
	getDimensions                  func(info handle, out *int64, rank uintptr) status
	getTensorTypeAndShape          func(value handle, out *handle) status
	getAllocatorWithDefaultOptions func(out *handle) status
	releaseStatus                  func(status)

	releaseSession, releaseValue, releaseRunOptions, releaseTensorInfo, releaseSessionOptions func(handle)
}

// apiTable is the start of OrtApi. The places in it are fixed for good.
type apiTable [131]uintptr

func (api *runtimeAPI) bind(table *apiTable) {
	for place, function := range map[int]any{
		2: &api.getErrorMessage, 3: &api.createEnv, 6: &api.disableTelemetryEvents,
		8: &api.createSessionFromArray, 9: &api.run, 10: &api.createSessionOptions,
		24: &api.setIntraOpNumThreads, 39: &api.createRunOptions, 46: &api.runOptionsSetTerminate,
		48: &api.createTensorAsOrtValue, 51: &api.getTensorMutableData, 60: &api.getTensorElementType,
		61: &api.getDimensionsCount, 62: &api.getDimensions, 65: &api.getTensorTypeAndShape,
		78: &api.getAllocatorWithDefaultOptions, 93: &api.releaseStatus, 95: &api.releaseSession,
		96: &api.releaseValue, 97: &api.releaseRunOptions, 99: &api.releaseTensorInfo,
		100: &api.releaseSessionOptions, 130: &api.addSessionConfigEntry,
	} {
		purego.RegisterFunc(function, table[place])
	}
}

// check turns a status into an error, and frees it.
func (api *runtimeAPI) check(s status) error {
	if s == 0 {
		return nil
	}
	defer api.releaseStatus(s)
	return fmt.Errorf("onnxruntime says: %s", api.getErrorMessage(s))
}

// ErrNoRuntime reports that onnxruntime is not installed.
var ErrNoRuntime = errors.New("running it needs the onnxruntime library, which was not found: " +
	"run `conda install -c conda-forge onnxruntime-cpp`, `brew install onnxruntime` or, in an active environment, " +
	"`pip install onnxruntime`; or set RANKLAB_ONNXRUNTIME to the library's file")

var loaded struct {
	sync.Mutex
	api *runtimeAPI
}

// loadRuntime keeps a success but not a failure, so that the library can be
// installed while the app is open.
func loadRuntime() (*runtimeAPI, error) {
	loaded.Lock()
	defer loaded.Unlock()
	if loaded.api != nil {
		return loaded.api, nil
	}
	// The second name is conda's on Windows.
	library, err := dynlib.Open(dynlib.Search{Env: "RANKLAB_ONNXRUNTIME", Names: []string{"onnxruntime", "onnxruntime_conda"}, Folders: pythonFolders()})
	if errors.Is(err, dynlib.ErrNotFound) {
		return nil, ErrNoRuntime
	} else if err != nil {
		return nil, err
	}
	loaded.api, err = startRuntime(library)
	return loaded.api, err
}

func startRuntime(library *dynlib.Library) (*runtimeAPI, error) {
	var (
		getBase    func() *[2]uintptr
		getVersion func() string
		getAPI     func(version uint32) *apiTable
		api        runtimeAPI
	)
	if err := library.Bind(&getBase, "OrtGetApiBase"); err != nil {
		return nil, fmt.Errorf("%w, so it is not onnxruntime", err)
	}
	purego.RegisterFunc(&getAPI, getBase()[0])
	table := getAPI(apiVersion)
	if table == nil {
		return nil, fmt.Errorf("%s is older than onnxruntime 1.%d: install a later one", library.Path, apiVersion)
	}
	api.bind(table)
	purego.RegisterFunc(&getVersion, getBase()[1])
	api.version = getVersion()
	const fatalOnly = 4 // anything that it logs would land on the app's screen
	if err := api.check(api.createEnv(fatalOnly, "ranklab", &api.env)); err != nil {
		return nil, err
	}
	if err := errors.Join(api.check(api.disableTelemetryEvents(api.env)), api.check(api.getAllocatorWithDefaultOptions(&api.allocator))); err != nil {
		return nil, err
	}
	return &api, nil
}

// pythonFolders lists where pip puts its copy of the library.
func pythonFolders() (folders []string) {
	prefixes := []string{os.Getenv("VIRTUAL_ENV"), os.Getenv("CONDA_PREFIX")}
	if home, err := os.UserHomeDir(); err == nil {
		prefixes = append(prefixes, filepath.Join(home, ".local"))
	}
	for _, prefix := range prefixes {
		for _, libraries := range []string{"lib/python3*", "Lib"} {
			folders = append(folders, filepath.Join(prefix, libraries, "site-packages", "onnxruntime", "capi"))
		}
	}
	return folders
}

// checkWeightFiles refuses a version that cannot be told where a model's weight files
// are, and would look for them in the working folder.
func checkWeightFiles(version, folder string) error {
	var major, minor int
	_, _ = fmt.Sscanf(version, "%d.%d", &major, &minor) // an unreadable version gets its chance
	if here, _ := os.Getwd(); major == 1 && minor < 21 && here != folder {
		return fmt.Errorf("it keeps its weights beside it, which needs onnxruntime 1.21 or later, and this is %s", version)
	}
	return nil
}

// newSession loads a model whose weight files, if any, are in folder. It gets one
// thread: pictures are run side by side instead, so that no value depends on the
// number of processors.
func (api *runtimeAPI) newSession(model []byte, folder string) (session handle, err error) {
	var options handle
	if err := api.check(api.createSessionOptions(&options)); err != nil {
		return 0, err
	}
	defer api.releaseSessionOptions(options)
	err = errors.Join(
		api.check(api.setIntraOpNumThreads(options, 1)),
		api.check(api.addSessionConfigEntry(options, "session.model_external_initializers_file_folder_path", folder)))
	if err == nil {
		err = api.check(api.createSessionFromArray(api.env, &model[0], uintptr(len(model)), options, &session))
	}
	return session, err
}

// view returns a value's shape and storage, which lasts until the value is released.
func (api *runtimeAPI) view(value handle) (t tensor, err error) {
	var (
		info handle
		rank uintptr
	)
	if err := api.check(api.getTensorTypeAndShape(value, &info)); err != nil {
		return t, err
	}
	defer api.releaseTensorInfo(info)
	if err := errors.Join(api.check(api.getTensorElementType(info, &t.element)), api.check(api.getDimensionsCount(info, &rank))); err != nil {
		return t, err
	}
	t.shape = make([]int64, rank)
	return t, errors.Join(api.check(api.getDimensions(info, unsafe.SliceData(t.shape), rank)), api.check(api.getTensorMutableData(value, &t.data)))
}
