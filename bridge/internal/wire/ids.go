package wire

import (
	"cmp"
	"crypto/rand"
	"strconv"
	"strings"

	"github.com/ralphflow/ralphflow/llm"
)

const maxCallID = 64

// CallIDs is the ids in use in one conversation.
type CallIDs map[string]bool

// Claim returns id if it is free and every provider would accept it, and else
// one like it. The choice depends only on earlier claims.
func (used CallIDs) Claim(id string) string {
	legal := Legal(id)
	if id == "" || id != legal || len(id) > maxCallID || used[id] {
		stem := cmp.Or(legal[:min(len(legal), maxCallID/2)], "call") + "_"
		// Counting up would walk the same run of taken ids for every claim.
		for n := uint64(len(used) + 1); ; n = 37*n + 7 {
			if id = stem + strconv.FormatUint(n, 10); !used[id] {
				break
			}
		}
	}
	used[id] = true
	return id
}

// Replay returns the id for a call in the history: the provider's own, if it wants that back.
func (used CallIDs) Replay(call *llm.Item, own State) string {
	if own.CallID == "" || used[own.CallID] {
		return used.Claim(call.CallID)
	}
	used[own.CallID] = true
	return own.CallID
}

// Legal replaces the characters that providers refuse in an id or a tool's name.
func Legal(name string) string { return strings.Map(legalInID, name) }

func legalInID(r rune) rune {
	if r == '-' || '0' <= r && r <= '9' || 'A' <= r && r <= 'Z' || 'a' <= r && r <= 'z' {
		return r
	}
	return '_'
}

// NewID returns a random id for a reply.
func NewID(prefix string) string { return prefix + strings.ToLower(rand.Text()) }
