package cluster

import (
	"sync"

	"github.com/klauspost/compress/zstd"
	"go.temporal.io/api/common/v1"
	"go.temporal.io/sdk/converter"
	"google.golang.org/protobuf/proto"
)

// payloads compresses what is large, and leaves the rest readable in Temporal's own tools.
// The JSON of a state repeats a step's outputs for each branch, further apart than zlib can see.
var payloads = converter.NewCodecDataConverter(converter.GetDefaultDataConverter(), codec{})

type codec struct{}

const (
	zstdEncoding    = "binary/zstd"
	leastCompressed = 64 << 10
)

var (
	encoder = sync.OnceValues(func() (*zstd.Encoder, error) { return zstd.NewWriter(nil) })
	decoder = sync.OnceValues(func() (*zstd.Decoder, error) { return zstd.NewReader(nil, zstd.WithDecoderMaxMemory(1<<30)) })
)

func (codec) Encode(plain []*common.Payload) (coded []*common.Payload, err error) {
	for _, payload := range plain {
		if len(payload.GetData()) >= leastCompressed {
			data, err := proto.Marshal(payload)
			if err != nil {
				return nil, err
			}
			z, err := encoder()
			if err != nil {
				return nil, err
			}
			payload = &common.Payload{Metadata: map[string][]byte{converter.MetadataEncoding: []byte(zstdEncoding)}, Data: z.EncodeAll(data, nil)}
		}
		coded = append(coded, payload)
	}
	return coded, nil
}

func (codec) Decode(coded []*common.Payload) (plain []*common.Payload, err error) {
	for _, payload := range coded {
		if string(payload.GetMetadata()[converter.MetadataEncoding]) == zstdEncoding {
			z, err := decoder()
			if err != nil {
				return nil, err
			}
			data, err := z.DecodeAll(payload.GetData(), nil)
			if payload = new(common.Payload); err == nil {
				err = proto.Unmarshal(data, payload)
			}
			if err != nil {
				return nil, err
			}
		}
		plain = append(plain, payload)
	}
	return plain, nil
}
