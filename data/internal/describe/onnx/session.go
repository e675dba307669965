package onnx

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"ranklab/data/internal/describe/raster"
)

// Session runs a network as far as one layer. It is safe for concurrent use.
type Session struct {
	api     *runtimeAPI
	session handle
	input   input
	norm    Norm
	layer   string
	layout  layout
}

// Start loads the model, which lies in folder, and tries it on one picture to
// learn the layer's shape. The layer must have passed CheckLayer.
func (m *Model) Start(ctx context.Context, folder, layer string, norm Norm, size raster.Size) (*Session, error) {
	api, err := loadRuntime()
	if err != nil {
		return nil, err
	}
	if len(m.WeightFiles) > 0 {
		if err := checkWeightFiles(api.version, folder); err != nil {
			return nil, err
		}
	}
	s := &Session{api: api, input: m.input, norm: norm, layer: layer}
	s.input.size = size
	if s.session, err = api.newSession(m.cutAt(layer), folder); err != nil {
		return nil, err
	}
	err = s.run(ctx, [][]uint8{make([]uint8, 4*size.Area())}, size, func(t tensor) (err error) {
		if s.layout, err = newLayout(t, s.input); err != nil {
			return fmt.Errorf("layer %q %w", layer, err)
		}
		return nil
	})
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Close frees the network. No call may be running.
func (s *Session) Close() { s.api.releaseSession(s.session) }

// Len returns the number of values per picture.
func (s *Session) Len() int { return s.layout.channels }

// IsMap reports whether the layer has several positions to pool.
func (s *Session) IsMap() bool { return s.layout.positions > 1 }

// Batch returns the most pictures that Extract takes: the network's fixed batch
// size, or 1 if it has none.
func (s *Session) Batch() int { return s.input.batch }

// Extract fills a row for each picture, which are all of that size.
func (s *Session) Extract(ctx context.Context, pictures [][]uint8, size raster.Size, pool Pool, rows [][]float32) error {
	return s.run(ctx, pictures, size, func(t tensor) error {
		l, fits := s.layout.resized(t, s.input.batch)
		if !fits {
			return fmt.Errorf("layer %q changes its length from picture to picture", s.layer)
		}
		l.pool(t, pool, rows)
		return nil
	})
}

func (s *Session) run(ctx context.Context, pictures [][]uint8, size raster.Size, use func(tensor) error) error {
	in, err := s.newInput(pictures, size)
	if err != nil {
		return err
	}
	defer s.api.releaseValue(in)
	out, err := s.forward(ctx, in)
	if err != nil {
		return cmp.Or(ctx.Err(), err)
	}
	defer s.api.releaseValue(out)
	t, err := s.api.view(out)
	if err != nil {
		return err
	}
	return use(t)
}

func (s *Session) newInput(pictures [][]uint8, size raster.Size) (value handle, err error) {
	in, channelAxis := s.input, 1
	in.size = size
	if in.channelsLast {
		channelAxis = 3
	}
	shape := slices.Insert([]int64{int64(in.batch), int64(in.size.H), int64(in.size.W)}, channelAxis, int64(in.channels))
	if err := s.api.check(s.api.createTensorAsOrtValue(s.api.allocator, &shape[0], 4, in.element, &value)); err != nil {
		return 0, err
	}
	t, err := s.api.view(value)
	if err != nil {
		s.api.releaseValue(value)
		return 0, err
	}
	in.fill(t, pictures, s.norm)
	return value, nil
}

// forward runs the network, and breaks off between two nodes if ctx ends.
func (s *Session) forward(ctx context.Context, in handle) (out handle, err error) {
	var options handle
	if err := s.api.check(s.api.createRunOptions(&options)); err != nil {
		return 0, err
	}
	terminated := make(chan error, 1)
	stop := context.AfterFunc(ctx, func() { terminated <- s.api.check(s.api.runOptionsSetTerminate(options)) })
	defer func() {
		if !stop() {
			<-terminated
		}
		s.api.releaseRunOptions(options)
	}()
	inputName, outputName := cString(s.input.name), cString(s.layer)
	err = s.api.check(s.api.run(s.session, options, &inputName, &in, 1, &outputName, 1, &out))
	return out, err
}

func cString(s string) *byte { return &[]byte(s + "\x00")[0] }
