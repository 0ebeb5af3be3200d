package main

import (
	"encoding/binary"
	"errors"
	"maps"
	"os"
	"slices"
)

// Type codes of GGUF version 3: for tensors, then for metadata.
const (
	typeF32  uint32 = 0
	typeBF16 uint32 = 30

	valueUint32  uint32 = 4
	valueInt32   uint32 = 5
	valueFloat32 uint32 = 6
	valueBool    uint32 = 7
	valueString  uint32 = 8
	valueArray   uint32 = 9
)

const alignment = 32

type tensor struct {
	name  string
	shape []uint64
	kind  uint32
	data  []byte
}

type header []byte

func (h *header) put(values ...any) {
	for _, value := range values {
		if text, ok := value.(string); ok {
			h.put(uint64(len(text)), []byte(text))
			continue
		}
		var err error
		if *h, err = binary.Append(*h, binary.LittleEndian, value); err != nil {
			panic(err)
		}
	}
}

func (h *header) putTyped(value any) {
	switch v := value.(type) {
	case uint32:
		h.put(valueUint32, v)
	case float32:
		h.put(valueFloat32, v)
	case bool:
		h.put(valueBool, v)
	case string:
		h.put(valueString, v)
	case []int32:
		h.put(valueArray, valueInt32, uint64(len(v)), v)
	case []string:
		h.put(valueArray, valueString, uint64(len(v)))
		for _, text := range v {
			h.put(text)
		}
	}
}

func padding(n int) []byte { return make([]byte, -n&(alignment-1)) }

func writeGGUF(path string, metadata map[string]any, tensors []tensor) error {
	h := header("GGUF")
	h.put(uint32(3), uint64(len(tensors)), uint64(len(metadata)))
	for _, key := range slices.Sorted(maps.Keys(metadata)) {
		h.put(key)
		h.putTyped(metadata[key])
	}
	var body [][]byte
	offset := 0
	for _, t := range tensors {
		innermostFirst := slices.Clone(t.shape)
		slices.Reverse(innermostFirst)
		h.put(t.name, uint32(len(t.shape)), innermostFirst, t.kind, uint64(offset))
		body = append(body, t.data, padding(len(t.data)))
		offset += len(t.data) + len(padding(len(t.data)))
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	for _, piece := range append([][]byte{h, padding(len(h))}, body...) {
		if _, err = file.Write(piece); err != nil {
			break
		}
	}
	return errors.Join(err, file.Close())
}
