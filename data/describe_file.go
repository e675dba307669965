package data

import (
	"context"
	"errors"
)

func (j *describing) readyMade(context.Context, descriptor) (columns, error) {
	return columns{}, errors.ErrUnsupported
}
