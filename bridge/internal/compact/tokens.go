package compact

import (
	"github.com/ralphflow/ralphflow/bridge/internal/wire"
	"github.com/ralphflow/ralphflow/llm"
)

// Every model has its own tokenizer, so sizes are estimates.
const (
	bytesPerToken = 4
	// attachmentBytes stands for an image or a file, whose own size says little.
	attachmentBytes = 1500 * bytesPerToken
	itemBytes       = 4 * bytesPerToken
)

// Tokens estimates the size of a request.
func Tokens(req *llm.Request) int {
	return (fixedBytes(req) + bytesOf(req.Input...) + bytesPerToken - 1) / bytesPerToken
}

func fixedBytes(req *llm.Request) int { return len(req.Instructions) + wire.ToolsSize(req.Tools) }

func bytesOf(items ...llm.Item) (size int) {
	for i := range items {
		item := &items[i]
		size += itemBytes + len(item.Name) + len(item.Arguments)
		for _, part := range item.Content {
			if size += part.Text.Len(); part.Text.Len() == 0 && wire.HasBody(part) {
				size += attachmentBytes
			}
		}
	}
	return size
}
