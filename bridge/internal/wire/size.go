package wire

import "github.com/ralphflow/ralphflow/llm"

// itemBytes is about what the names and punctuation around an item take.
const itemBytes = 64

// Size is about the bytes that a request takes, as JSON or in memory.
func Size(req *llm.Request) int {
	size := len(req.Instructions) + nativeSize(req.Native) + ToolsSize(req.Tools)
	for i := range req.Input {
		item := &req.Input[i]
		size += itemBytes + len(item.CallID) + len(item.Namespace) + len(item.Name) + len(item.Arguments) + nativeSize(item.Native)
		if item.Opaque != nil {
			size += len(item.Opaque.Issuer) + len(item.Opaque.Data)
		}
		for _, part := range item.Content {
			size += itemBytes + part.Text.Len() + nativeSize(part.Native)
			if part.Image != nil {
				size += len(part.Image.URL) + len(part.Image.Detail)
			}
		}
	}
	return size
}

// ToolsSize is about the bytes that tools take.
func ToolsSize(tools []llm.Tool) (size int) {
	for _, tool := range tools {
		size += itemBytes + len(tool.Namespace) + len(tool.Name) + len(tool.Description) + len(tool.Parameters) +
			len(tool.Grammar) + len(tool.Syntax) + nativeSize(tool.Native)
	}
	return size
}

func nativeSize(native *llm.Native) (size int) {
	if native != nil {
		for key, value := range native.Fields {
			size += len(key) + len(value)
		}
	}
	return size
}

// Encode returns the body of a request to a provider.
func Encode(req *llm.Request, body Object) []byte {
	size := Size(req)
	return body.append(make([]byte, 0, size+size/32+1024))
}
