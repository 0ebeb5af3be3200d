package script

import (
	"encoding/json"
	"errors"
)

// Parent and child exchange lines of JSON. The parent sends the File and gets
// an empty report. Then each order is answered by reports, up to an outcome.

// order is a call or, without a Function, the answer to a report's Tool.
type order struct {
	Function string          `json:"function,omitempty"`
	Value    json.RawMessage `json:"value,omitempty"`
	Error    string          `json:"error,omitempty"`
}

// report is a line to Log, a Tool to run on Value, or else the call's outcome.
type report struct {
	Result
	Log    *string `json:"log,omitempty"`
	Tool   *string `json:"tool,omitempty"`
	Error  *string `json:"error,omitempty"`
	Thrown bool    `json:"thrown,omitempty"`
}

func reportOf(result Result, err error) report {
	if err == nil {
		return report{Result: result}
	}
	_, thrown := errors.AsType[Exception](err)
	return report{Error: new(err.Error()), Thrown: thrown}
}

func (r report) outcome() (Result, error) {
	switch {
	case r.Error == nil:
		return r.Result, nil
	case r.Thrown:
		return Result{}, Exception(*r.Error)
	}
	return Result{}, errors.New(*r.Error)
}
