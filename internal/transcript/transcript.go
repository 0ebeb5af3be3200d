// Package transcript is the file that any runner keeps a conversation in: JSON Lines that are
// only appended to, and of which a crash may tear the last. What a line holds is the runner's own.
package transcript

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"math"
	"os"
	"path/filepath"
)

// Writer appends to a transcript. It is not safe for concurrent use.
type Writer struct {
	file *os.File
	// named is whether the file's name is known to be on disk.
	named bool
	// broken is the failed write after which nothing more may be appended.
	broken error
}

// Open gives fold each line of the transcript at path, and cuts off a torn one. It creates a missing file.
func Open(path string, fold func(line []byte) error) (*Writer, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, fmt.Errorf("open transcript: %w", err)
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, fmt.Errorf("open transcript: %w", err)
	}
	if err := load(file, fold); err != nil {
		return nil, errors.Join(fmt.Errorf("read transcript %s: %w", path, err), file.Close())
	}
	return &Writer{file: file}, nil
}

func load(file *os.File, fold func([]byte) error) error {
	var n, whole int64
	for line, err := range wholeLines(file) {
		if n++; err == nil {
			err = fold(line)
		}
		if err != nil {
			return fmt.Errorf("line %d: %w", n, err)
		}
		whole += int64(len(line))
	}
	if end, err := file.Seek(0, io.SeekEnd); err != nil || end == whole {
		return err
	}
	_, err := file.Seek(whole, io.SeekStart)
	return errors.Join(err, file.Truncate(whole))
}

// Append returns the line that it wrote. If that is to be durable, it would by then survive a power cut.
func (w *Writer) Append(entry any, durable bool) ([]byte, error) {
	if w.broken != nil {
		return nil, w.broken
	}
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(entry)
	if err == nil {
		_, err = w.file.Write(line.Bytes())
	}
	if err == nil && durable {
		err = w.sync()
	}
	if err != nil {
		w.broken = fmt.Errorf("write transcript: %w", err)
	}
	return line.Bytes(), w.broken
}

func (w *Writer) sync() error {
	if err := w.file.Sync(); err != nil || w.named {
		return err
	}
	w.named = true
	dir, err := os.Open(filepath.Dir(w.file.Name()))
	if err != nil {
		return err
	}
	_ = dir.Sync() // Not every system can sync a folder.
	return dir.Close()
}

// Close releases the file.
func (w *Writer) Close() error { return w.file.Close() }

// Lines yields the whole lines from an offset on, and changes nothing. A transcript that does not exist has none.
func Lines(path string, offset int64) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		file, err := os.Open(path)
		if err == nil {
			defer file.Close()
			wholeLines(io.NewSectionReader(file, offset, math.MaxInt64-offset))(yield)
		} else if !errors.Is(err, fs.ErrNotExist) {
			yield(nil, err)
		}
	}
}

// wholeLines leaves out a last line that is cut short or is no JSON.
func wholeLines(r io.Reader) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		for lines := bufio.NewReader(r); ; {
			line, err := lines.ReadBytes('\n')
			if errors.Is(err, io.EOF) {
				return
			}
			if _, end := lines.Peek(1); err == nil && errors.Is(end, io.EOF) && !json.Valid(line) {
				return
			}
			if !yield(line, err) || err != nil {
				return
			}
		}
	}
}

// CheckVersion refuses a line in another format than the one that is known.
func CheckVersion(written, known int) error {
	if written != known {
		return fmt.Errorf("written in format %d, and this ralphflow reads format %d", written, known)
	}
	return nil
}
