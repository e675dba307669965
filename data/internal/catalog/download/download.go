// Package download fetches a file over HTTP, resuming where an earlier try stopped.
package download

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"time"
)

// MaxBytes is the largest file that is fetched.
const MaxBytes = 1 << 35

// patience is how long a server may stay silent.
const patience = time.Minute

var errSilent = errors.New("the server stopped answering")

// Resume makes the file at path a whole copy of url, keeping the bytes it already
// has if the server allows that and the remote file has not changed. Progress gets
// a total of zero if the size is not known.
func Resume(ctx context.Context, url, path string, progress func(done, total int64)) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(patience, func() { cancel(errSilent) })
	defer watchdog.Stop()

	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	defer file.Close()
	response, done, err := request(ctx, url, file)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	total := int64(0)
	if response.ContentLength >= 0 {
		total = done + response.ContentLength
	}
	for err == nil {
		if max(done, total) > MaxBytes {
			return fmt.Errorf("the file is larger than the limit of %d bytes", int64(MaxBytes))
		}
		var n int64
		n, err = io.CopyN(file, response.Body, 1<<15)
		done += n
		watchdog.Reset(patience)
		progress(done, total)
	}
	if !errors.Is(err, io.EOF) {
		return fmt.Errorf("the download stopped after %d bytes, and the same command resumes it: %w", done, err)
	}
	_ = os.Remove(versionFile(file)) // it is absent if the server gave none
	return file.Close()
}

// versionFile keeps the server's name for the version that file is a part of.
func versionFile(file *os.File) string { return file.Name() + ".version" }

// request asks for what the file lacks, and leaves the file where the answer starts.
func request(ctx context.Context, url string, file *os.File) (response *http.Response, start int64, err error) {
	if start, err = file.Seek(0, io.SeekEnd); err != nil {
		return nil, 0, err
	}
	get, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, 0, err
	}
	get.Header.Set("Accept-Encoding", "identity") // ranges count stored bytes
	if start > 0 {
		get.Header.Set("Range", fmt.Sprintf("bytes=%d-", start))
		if version, err := os.ReadFile(versionFile(file)); err == nil {
			get.Header.Set("If-Range", string(version))
		}
	}
	if response, err = http.DefaultClient.Do(get); err != nil {
		return nil, 0, err
	}
	partial := response.StatusCode == http.StatusPartialContent
	switch {
	case partial && strings.HasPrefix(response.Header.Get("Content-Range"), fmt.Sprintf("bytes %d-", start)):
		return response, start, nil
	case response.StatusCode == http.StatusOK:
		if err = restart(file, response.Header); err == nil {
			return response, 0, nil
		}
	case start > 0 && (partial || response.StatusCode == http.StatusRequestedRangeNotSatisfiable):
		response.Body.Close()
		if err := restart(file, nil); err != nil {
			return nil, 0, err
		}
		return request(ctx, url, file)
	default:
		err = fmt.Errorf("the server answered %q", response.Status)
	}
	response.Body.Close()
	return nil, 0, err
}

func restart(file *os.File, header http.Header) error {
	_, err := file.Seek(0, io.SeekStart)
	version := header.Get("ETag")
	if version == "" || strings.HasPrefix(version, "W/") {
		version = header.Get("Last-Modified")
	}
	_ = os.Remove(versionFile(file)) // it may be absent
	if version != "" && err == nil {
		err = os.WriteFile(versionFile(file), []byte(version), 0o666)
	}
	return errors.Join(err, file.Truncate(0))
}
