package responses

import (
	"github.com/ralphflow/ralphflow/bridge/internal/wire"
	"github.com/ralphflow/ralphflow/llm"
)

// entry is an item of a reply, with the labels that the server gave it.
type entry struct {
	wire.Draft
	labels labels
	callID string
	// added is set once the Builder has it, and finished by the item's last event.
	added, finished bool
}

// labels say which item an event is about. An absent index is -1.
type labels struct {
	id    string
	index int
}

func labelsOf(event, id *wire.Value) labels {
	if index := event.Get("output_index"); index != nil {
		return labels{id.Str(), index.Int()}
	}
	return labels{id.Str(), -1}
}

func typeOf(item *wire.Value) llm.ItemType {
	switch item.Get("type").Str() {
	case "message":
		return llm.Message
	case "reasoning":
		return llm.Reasoning
	case "function_call", "custom_tool_call":
		return llm.FunctionCall
	}
	return llm.Hosted
}

// find returns the entry of the given type that an event continues, or a new
// one. Neither label can be trusted alone: servers omit both, give all items
// the same, or change the id with every event.
func (d *decoder) find(l labels, kind llm.ItemType, starts bool) *entry {
	named, numbered := d.byID[l.id], d.byIndex[l.index]
	var last *entry
	if n := len(d.entries); n > 0 && l.index < 0 && (l.id == "" || d.entries[n-1].labels.id == "") {
		last = d.entries[n-1]
	}
	for _, e := range []*entry{numbered, named} {
		if e != nil && e.Item.Type == kind && e.labels == l && l.id != "" && (!starts || !e.finished) {
			return e
		}
	}
	for _, e := range []*entry{named, numbered, last} {
		if e != nil && e.Item.Type == kind && !e.finished && !starts {
			return e
		}
	}
	if named != nil && named.Item.Type == kind && !starts && (l.index < 0 || named.labels.index < 0) {
		return named // The event is late, or repeated.
	}
	e := d.newEntry(kind)
	if e.labels = l; l.index >= 0 {
		d.byIndex[l.index] = e
	}
	if l.id != "" {
		d.byID[l.id] = e
		d.Size += len(l.id)
	}
	return e
}

func (d *decoder) newEntry(kind llm.ItemType) *entry {
	e := &entry{}
	if e.Item.Type = kind; kind == llm.Message {
		e.Item.Role = llm.Assistant
	}
	d.entries = append(d.entries, e)
	d.Size += wire.Overhead
	return e
}
